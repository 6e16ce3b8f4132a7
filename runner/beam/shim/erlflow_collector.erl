%% The one process in each VM that talks to erlflow.
%%
%% It sends what the processes have logged, in rounds. A round has a time, and
%% holds all that was logged before it. While erlflow does not read, the
%% collector waits, and so in the end do the processes that need a new chunk.
%%
%% The code server may be waiting for it, so it must never load a module.
-module(erlflow_collector).

-export([start_link/1, init/2, call/1]).

-include("erlflow.hrl").

%% Milliseconds between the rounds of a quiet VM.
-define(PERIOD, 20).

-record(state, {
    supervisor :: pid(),
    socket :: socket:socket(),
    counters :: atomics:atomics_ref(),
    logs = erlflow_logs:new() :: erlflow_logs:logs(),
    asked = #{} :: #{integer() => reference()},  % who waits for each answer
    tests = #{} :: #{reference() => {pos_integer(), Runner :: pid(), Start :: integer()}}  % by monitor
}).

-type request() ::
    {ask, tuple()}
    | {begin_test, pid(), [pid()], tuple()}
    | {join, pid(), reference() | undefined}
    | {end_test, reference(), atom()}
    | finish.

-spec start_link(string()) -> {ok, pid()} | {error, term()}.
start_link(Path) ->
    proc_lib:start_link(?MODULE, init, [self(), Path]).

%% Returns the collector's answer, or closed if the run is over.
-spec call(request()) -> term().
call(Request) ->
    #shared{collector = Collector} = persistent_term:get(?LOG),
    Token = seq_trace:set_token([]),
    Alias = monitor(process, Collector, [{alias, reply_demonitor}]),
    Collector ! {call, Alias, Request},
    Answer =
        receive
            {Alias, Reply} -> Reply;
            {'DOWN', Alias, _, _, _} -> closed
        end,
    seq_trace:set_token(Token),
    Answer.

-spec init(pid(), string()) -> ok.
init(Supervisor, Path) ->
    process_flag(trap_exit, true),
    case erlflow_wire:connect(Path) of
        {ok, Socket} ->
            process_flag(priority, high),
            State = #state{supervisor = Supervisor, socket = Socket, counters = atomics:new(3, [])},
            greet(State),
            proc_lib:init_ack({ok, self()}),
            self() ! tick,
            loop(State);
        {error, _} ->  % the VM has outlived the run that it inherited
            proc_lib:init_ack(ignore)
    end.

-spec greet(#state{}) -> ok.
greet(#state{counters = Counters} = State) ->
    Release = list_to_integer(erlang:system_info(otp_release)),
    {ok, [[Root] | _]} = init:get_argument(root),
    send({hello, Release, erlang:system_info(version), Root, ?NOW}, State),
    receive
        {wire, {Wanted, FirstTag}} ->
            atomics:put(Counters, ?LAST_TAG, FirstTag),
            Shared = #shared{collector = self(), counters = Counters, wanted = maps:from_keys(Wanted, true)},
            persistent_term:put(?LOG, Shared);
        {'EXIT', _, _} ->
            proc_lib:init_ack(ignore),
            exit(normal)
    end.

-spec loop(#state{}) -> no_return().
loop(#state{supervisor = Supervisor, tests = Tests} = State) ->
    receive
        {chunk, _, _, _, _} = Chunk ->
            loop(round_if_full(chunk(Chunk, State)));
        {'DOWN', Monitor, _, _, _} when is_map_key(Monitor, Tests) ->
            loop(end_test(Monitor, failed, State));
        {'DOWN', _, _, Pid, _} ->
            loop(round_if_full(logs(erlflow_logs:exited(Pid, State#state.logs), State)));
        tick ->
            {Microseconds, Next} = timer:tc(fun send_round/1, [State]),
            forget_lost_chunks(Next),
            erlang:send_after(?PERIOD + min(Microseconds div 100, 1000), self(), tick),
            loop(Next);
        {call, Alias, Request} ->
            loop(serve(Request, Alias, State));
        {wire, Order} ->
            loop(obey(Order, State));
        {'EXIT', Supervisor, _} ->
            finish(State);
        {'EXIT', _Wire, _} ->
            leave(shutdown);
        _ ->
            loop(State)
    end.

%% A process that is killed after it has counted a chunk never sends it. In
%% time such chunks would fill the backlog, and every probe would wait for ever.
-spec forget_lost_chunks(#state{}) -> ok.
forget_lost_chunks(#state{counters = Counters}) ->
    case process_info(self(), message_queue_len) of
        {_, 0} -> atomics:put(Counters, ?BACKLOG, 0);
        _ -> ok
    end.

-spec serve(request(), reference(), #state{}) -> #state{}.
serve({ask, Question}, Alias, #state{asked = Asked} = State) ->
    Id = erlang:unique_integer([positive]),
    send({ask, Id, Question}, State),
    State#state{asked = Asked#{Id => Alias}};
serve({begin_test, Runner, Leaders, Description}, Alias, Before) ->
    #state{logs = Logs, tests = Tests, counters = Counters} = State = send_round(Before),
    Test = atomics:add_get(Counters, ?LAST_TEST, 1),
    Begun = erlflow_logs:borrow(Runner, Test, erlflow_logs:note({begin_test, Test, Description}, Logs)),
    Monitor = monitor(process, Runner),
    Alias ! {Alias, Monitor},
    State#state{
        logs = lists:foldl(fun(Pid, Acc) -> erlflow_logs:own(Pid, Test, Acc) end, Begun, Leaders),
        tests = Tests#{Monitor => {Test, Runner, erlang:monotonic_time(microsecond)}}
    };
serve({join, Pid, Monitor}, Alias, #state{logs = Logs, tests = Tests} = State) ->
    Alias ! {Alias, ok},
    Test = case Tests of #{Monitor := {Running, _, _}} -> Running; #{} -> 0 end,
    logs(erlflow_logs:own(Pid, Test, Logs), State);
serve({end_test, Monitor, Outcome}, Alias, State) ->
    demonitor(Monitor, [flush]),
    Next = end_test(Monitor, Outcome, State),
    Alias ! {Alias, ok},
    Next;
serve(finish, _, State) ->
    finish(State).

-spec obey(term(), #state{}) -> #state{}.
obey({answer, Id, Answer}, #state{asked = Asked} = State) ->
    {Alias, Others} = maps:take(Id, Asked),
    Alias ! {Alias, Answer},
    State#state{asked = Others};
obey(detach, State) ->
    finish(State);
obey({halt, Status}, State) ->
    say_goodbye(State),
    erlang:halt(Status, []).

-spec end_test(reference(), atom(), #state{}) -> #state{}.
end_test(Monitor, Outcome, #state{tests = Tests} = Before) ->
    {{Test, Runner, Start}, Others} = maps:take(Monitor, Tests),
    Took = erlang:monotonic_time(microsecond) - Start,
    #state{logs = Logs} = State = send_round(Before#state{tests = Others}),
    logs(erlflow_logs:note({end_test, Test, Outcome, Took}, erlflow_logs:borrow(Runner, 0, Logs)), State).

-spec chunk(tuple(), #state{}) -> #state{}.
chunk({chunk, Pid, Chunk, Size, Identity}, #state{logs = Logs, counters = Counters} = State) ->
    atomics:sub(Counters, ?BACKLOG, Size),
    logs(erlflow_logs:chunk(Pid, Chunk, Size, Identity, Logs), State).

-spec logs(erlflow_logs:logs(), #state{}) -> #state{}.
logs(Logs, State) ->
    State#state{logs = Logs}.

-spec round_if_full(#state{}) -> #state{}.
round_if_full(State) ->
    case erlflow_logs:is_full(State#state.logs) of
        true -> send_round(State);
        false -> State
    end.

-spec send_round(#state{}) -> #state{}.
send_round(Before) ->
    Time = ?NOW,
    self() ! caught_up,
    State = catch_up(Before, []),
    {Items, Logs} = erlflow_logs:take(erlflow_logs:sweep(State#state.logs)),
    send({round, Time, Items}, State),
    logs(Logs, State).

%% Takes the chunks that were announced before the round's time. The other
%% messages go to the back, since passing over them again and again is quadratic.
-spec catch_up(#state{}, [term()]) -> #state{}.
catch_up(State, Others) ->
    receive
        caught_up ->
            lists:foreach(fun(Message) -> self() ! Message end, lists:reverse(Others)),
            State;
        {chunk, _, _, _, _} = Chunk ->
            catch_up(chunk(Chunk, State), Others);
        {'DOWN', Monitor, _, Pid, _} when not is_map_key(Monitor, State#state.tests) ->
            catch_up(logs(erlflow_logs:exited(Pid, State#state.logs), State), Others);
        Other ->
            catch_up(State, [Other | Others])
    end.

-spec finish(#state{}) -> no_return().
finish(State) ->
    say_goodbye(State),
    leave(normal).

%% erlflow closes the socket once it has read everything.
-spec say_goodbye(#state{}) -> ok.
say_goodbye(#state{supervisor = Supervisor} = State) ->
    send({goodbye}, send_round(State)),
    receive {'EXIT', Wire, _} when Wire =/= Supervisor -> ok end.

%% The reason is shutdown if erlflow has gone away.
-spec leave(normal | shutdown) -> no_return().
leave(Reason) ->
    erlflow_agent:unhook(),
    exit(Reason).

-spec send(term(), #state{}) -> ok.
send(Message, #state{socket = Socket}) ->
    case erlflow_wire:send(Socket, Message) of
        ok -> ok;
        {error, _} -> leave(shutdown)
    end.
