%% A callback module for every behaviour, which tells the process named observer
%% of each call. Given {return, R} it returns R. check/1 holds the table of callbacks against the real loops.
-module(callbacks).
-export([check/1, start/2, await/1, target/0, target/1, started/1]).
-export([init/1, callback_mode/0, handle_call/2, handle_call/3, handle_cast/2, handle_info/2, handle_continue/2,
         handle_event/2, handle_event/4, old_state/3, terminate/2, terminate/3]).

-spec check([{module(), atom(), atom(), [atom()], map(), map()}]) -> [term()].
check(Cases) -> [{Case, Fault} || Case <- Cases, Fault <- [effects:isolated(fun() -> drive(Case) end)], Fault =/= ok].

-spec drive({module(), atom(), atom(), [atom()], map(), map()}) -> ok.
drive({Behaviour, Name, Channel, Roles, Shape, Tags}) ->
    persistent_term:put(tags, Tags),
    persistent_term:put(mode, case Name of '' -> state_functions; _ -> handle_event_function end),
    Payload = {return, returned(Shape)},
    Pid = start(Behaviour, case Channel of start -> Payload; _ -> none end),
    Reply = send(Behaviour, Channel, Pid, Payload),
    Args = await_payload(Payload),
    [true = plays(Role, Arg, Channel, Payload) || {Role, Arg} <- lists:zip(Roles, Args)],
    true = Channel =/= call orelse (Reply =:= the_reply) =:= (map_get(reply, Shape) + map_get(actions, Shape) > 0),
    [[continued, new_state] = await(handle_continue) || map_get(continue, Shape) > 0],
    catch Behaviour:stop(Pid),
    Wanted = [kept(Part, Shape) || Part <- [state] ++ [data || Behaviour =:= gen_statem]],
    [_ | Wanted] = await(terminate),
    ok.

-spec kept(state | data, map()) -> atom().
kept(state, #{state := 0}) -> old_state;
kept(state, _) -> new_state;
kept(data, #{data := 0}) -> old_data;
kept(data, _) -> new_data.

-spec plays(atom(), term(), atom(), term()) -> boolean().
plays(payload, Arg, _, Payload) -> Arg =:= Payload;
plays(state, Arg, _, _) -> Arg =:= old_state;
plays(data, Arg, _, _) -> Arg =:= old_data;
plays(from, {Pid, _}, _, _) -> is_pid(Pid);
plays(event, {_, From} = Arg, call, _) -> Arg =:= tagged(event, From);
plays(event, Arg, _, _) -> Arg =:= tagged(event, none).

%% The term that the model describes under a name, holding a value.
-spec tagged(event | continuation | reply_action, term()) -> term().
tagged(Name, Value) ->
    case map_get(Name, persistent_term:get(tags)) of
        {Tag, 0} -> Tag;
        {Tag, Size} -> erlang:make_tuple(Size, Value, [{1, Tag}])
    end.

%% The checks in effects.erl have no tags.
-spec reply_action(term()) -> tuple().
reply_action(From) ->
    case persistent_term:get(tags, none) of
        #{} -> setelement(2, tagged(reply_action, the_reply), From);
        none -> {reply, From, the_reply}
    end.

-spec returned(map()) -> term().
returned(#{tag := Tag, size := 0}) -> Tag;
returned(Shape = #{tag := Tag, size := Size}) -> list_to_tuple([Tag | [part(I, Shape) || I <- lists:seq(2, Size)]]).

-spec part(pos_integer(), map()) -> term().
part(I, #{state := I}) -> new_state;
part(I, #{data := I}) -> new_data;
part(I, #{reply := I}) -> the_reply;
part(I, #{continue := I}) -> tagged(continuation, continued);
part(I, #{actions := I}) -> actions;
part(_, #{tag := Tag}) when Tag =:= stop; Tag =:= stop_and_reply -> normal;
part(_, _) -> hibernate.

-spec start(module(), term()) -> pid().
start(Behaviour, none) ->
    start(Behaviour, {return, case Behaviour of gen_statem -> {ok, old_state, old_data}; _ -> {ok, old_state} end});
start(gen_event, Argument) ->
    {ok, Pid} = gen_event:start_link(),
    ok = gen_event:add_handler(Pid, ?MODULE, Argument),
    Pid;
start(Behaviour, Argument) ->
    {ok, Pid} = Behaviour:start_link(?MODULE, Argument, []),
    Pid.

%% A call does not wait, since some shapes never answer it.
-spec send(module(), atom(), pid(), term()) -> term().
send(_, start, _, _) -> none;
send(_, info, Pid, Payload) -> Pid ! Payload;
send(gen_event, cast, Pid, Payload) -> gen_event:notify(Pid, Payload);
send(gen_event, call, Pid, Payload) -> gen_event:call(Pid, ?MODULE, Payload);
send(Behaviour, cast, Pid, Payload) -> Behaviour:cast(Pid, Payload);
send(gen_server, continue, Pid, Payload) -> gen_server:cast(Pid, {return, {noreply, old_state, {continue, Payload}}});
send(Behaviour, call, Pid, Payload) ->
    Request = Behaviour:send_request(Pid, Payload),
    catch sys:get_state(Pid),
    case Behaviour:wait_response(Request, 0) of
        {reply, Reply} -> Reply;
        _ -> none
    end.

-spec await(atom()) -> list().
await(Name) -> receive {Name, _, Args} -> Args after 5000 -> error({never_called, Name}) end.

-spec await_payload(term()) -> list().
await_payload(Payload) ->
    receive
        {_, _, Args} when hd(Args) =:= Payload; hd(tl(Args)) =:= Payload -> Args
    after 5000 -> error(never_called)
    end.

-spec note(atom(), list(), term()) -> term().
note(Name, Args, Default) ->
    observer ! {Name, self(), Args},
    hd([R || {return, R} <- Args] ++ [Default]).

-spec event(atom(), term(), list()) -> term().
event(Name, Type, Args) ->
    Actions = [reply_action(From) || {call, From} <- [Type]],
    case note(Name, [Type | Args], {keep_state_and_data, actions}) of
        Atom when is_atom(Atom) -> Atom;
        Tuple -> list_to_tuple([if Part =:= actions -> Actions; true -> Part end || Part <- tuple_to_list(Tuple)])
    end.

-spec target() -> the_reply.
target() -> note(target, [], the_reply).
-spec target(term()) -> the_reply.
target(X) -> note(target, [X], the_reply).
-spec started(term()) -> the_reply.
started(X) -> proc_lib:init_ack({ok, self()}), target(X).

-spec init(term()) -> term().
init(X) -> note(init, [X], ignore).
-spec callback_mode() -> atom().
callback_mode() -> persistent_term:get(mode, handle_event_function).
-spec handle_call(term(), term()) -> term().
handle_call(X, State) -> note(call, [X, State], {ok, the_reply, State}).
-spec handle_call(term(), term(), term()) -> term().
handle_call(X, From, State) -> note(call, [X, From, State], {reply, the_reply, State}).
-spec handle_cast(term(), term()) -> term().
handle_cast(X, State) -> note(cast, [X, State], {noreply, State}).
-spec handle_info(term(), term()) -> term().
handle_info(X, State) -> note(info, [X, State], {noreply, State}).
-spec handle_continue(term(), term()) -> term().
handle_continue(X, State) -> note(handle_continue, [X, State], {noreply, State}).
-spec handle_event(term(), term()) -> term().
handle_event(X, State) -> note(cast, [X, State], {ok, State}).
-spec handle_event(term(), term(), term(), term()) -> term().
handle_event(Type, X, State, Data) -> event(handle_event, Type, [X, State, Data]).
-spec old_state(term(), term(), term()) -> term().
old_state(Type, X, Data) -> event(old_state, Type, [X, Data]).
-spec terminate(term(), term()) -> ok.
terminate(Reason, State) -> note(terminate, [Reason, State], ok).
-spec terminate(term(), term(), term()) -> ok.
terminate(Reason, State, Data) -> note(terminate, [Reason, State, Data], ok).
