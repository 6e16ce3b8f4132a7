%% Checks that this OTP has what the shim leans on. The list is in otp.go.
-module(erlflow_otp).

-export([check/1, breakpoints/0, token_layout/0, supervisor_apply/0, marked/0]).
-export_type([requirement/0]).

-type requirement() :: {Description :: string(), mfa() | Check :: atom()}.

%% Tells erlflow what is lacking, and returns whether nothing is. A check relies on those before it, and may crash the VM without them.
-spec check([requirement()]) -> boolean().
check([]) ->
    true;
check([{Description, Requirement} | Rest]) ->
    case holds(Requirement) of
        true ->
            check(Rest);
        false ->
            erlflow_collector:call({ask, {lacks, Description}}),
            false
    end.

-spec holds(mfa() | atom()) -> boolean().
holds({Module, Function, Arity}) ->
    erlang:function_exported(Module, Function, Arity);
holds(Check) ->
    try ?MODULE:Check() catch error:_ -> false end.

-spec breakpoints() -> boolean().
breakpoints() ->
    erts_debug:breakpoint({?MODULE, marked, 0}, true),
    ?MODULE:marked().

%% At a breakpoint, erlflow_agent:instead/3 answers true.
-spec marked() -> boolean().
marked() ->
    false.

-spec token_layout() -> boolean().
token_layout() ->
    Self = self(),
    Label = make_ref(),
    seq_trace:set_token(serial, {0, 0}),
    seq_trace:set_token(label, Label),
    Self ! Label,
    receive Label -> ok end,
    case seq_trace:set_token([]) of
        {_Flags, Label, 1, Self, _Previous} -> true;
        _ -> false
    end.

-spec supervisor_apply() -> boolean().
supervisor_apply() ->
    {ok, Code, _} = erl_prim_loader:get_file("supervisor.beam"),
    Beam = erlflow_imports:unzip(Code),
    erlflow_imports:redirect(Beam, {apply, 3}, ?MODULE) =/= Beam.
