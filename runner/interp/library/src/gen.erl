%% The protocol of requests and replies, which gen_server and sys share.
-module(gen).
-export(['$call'/5, '$locate'/1, reply/2]).

-spec '$locate'(term()) -> pid() | undefined.
'$locate'(Pid) when is_pid(Pid) -> Pid;
'$locate'(Name) when is_atom(Name) -> whereis(Name);
'$locate'({global, Name}) -> global:whereis_name(Name);
'$locate'({via, Module, Name}) -> Module:whereis_name(Name);
'$locate'({Name, Node}) when Node =:= node() -> whereis(Name);
'$locate'({_, Node}) when is_atom(Node) -> erlflow:refuse("servers on other nodes").

%% A failure exits with its cause and Caller.
-spec '$call'(atom(), term(), term(), timeout(), {module(), atom(), list()}) -> term().
'$call'(Label, Server, Request, Timeout, Caller) ->
    Origin = erlflow:take_tag(),
    case '$locate'(Server) of
        undefined -> exit({noproc, Caller});
        Pid when Pid =:= self() -> exit({calling_self, Caller});
        Pid ->
            Ref = monitor(process, Pid, [{alias, demonitor}]),
            erlflow:use_tag(Origin),
            Pid ! {Label, {self(), [alias | Ref]}, Request},
            await(Ref, Timeout, Caller)
    end.

await(Ref, Timeout, Caller) ->
    receive
        {[alias | Ref], Reply} ->
            demonitor(Ref, [flush]),
            Reply;
        {'DOWN', Ref, _, _, Reason} -> exit({Reason, Caller})
    after Timeout ->
        demonitor(Ref, [flush]),
        receive {[alias | Ref], Reply} -> Reply after 0 -> exit({timeout, Caller}) end
    end.

-spec reply({pid(), term()}, term()) -> ok.
reply({_, [alias | Alias] = Tag}, Reply) when is_reference(Alias) ->
    Alias ! {Tag, Reply},
    ok;
reply({To, Tag}, Reply) ->
    catch To ! {Tag, Reply},
    ok.
