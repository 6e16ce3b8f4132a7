%% Timers on the virtual clock. Each is a process.
-module(timer).
-export([apply_after/4, apply_interval/4, cancel/1, exit_after/2, exit_after/3, hms/3, hours/1,
         kill_after/1, kill_after/2, minutes/1, now_diff/2, seconds/1, send_after/2, send_after/3,
         send_interval/2, send_interval/3, sleep/1, tc/1, tc/2, tc/3]).

-type time() :: non_neg_integer().
-type started() :: {ok, {timer, pid()}} | {error, badarg}.

-spec sleep(timeout()) -> ok.
sleep(Time) -> receive after Time -> ok end.

-spec seconds(number()) -> number().
seconds(N) -> 1000 * N.

-spec minutes(number()) -> number().
minutes(N) -> seconds(60) * N.

-spec hours(number()) -> number().
hours(N) -> minutes(60) * N.

-spec hms(number(), number(), number()) -> number().
hms(H, M, S) -> hours(H) + minutes(M) + seconds(S).

-spec now_diff(erlang:timestamp(), erlang:timestamp()) -> integer().
now_diff({_, _, _} = Later, {_, _, _} = Earlier) -> microseconds(Later) - microseconds(Earlier).

microseconds({Mega, Seconds, Micro}) -> (Mega * 1000000 + Seconds) * 1000000 + Micro.

-spec tc(fun(() -> T)) -> {time(), T}.
tc(F) -> tc(F, []).

-spec tc(function(), list() | erlang:time_unit()) -> {time(), term()}.
tc(F, Unit) when is_atom(Unit), ?OTP_RELEASE >= 26 -> measure(F, [], Unit);
tc(F, Args) -> measure(F, Args, microsecond).

-spec tc(module() | function(), atom() | list(), list() | erlang:time_unit()) -> {time(), term()}.
tc(F, Args, Unit) when is_function(F), ?OTP_RELEASE >= 26 -> measure(F, Args, Unit);
tc(M, F, Args) -> measure(fun erlang:apply/3, [M, F, Args], microsecond).

measure(F, Args, Unit) ->
    Start = erlang:monotonic_time(Unit),
    Value = apply(F, Args),
    {erlang:monotonic_time(Unit) - Start, Value}.

-spec send_after(time(), term()) -> started().
send_after(Time, Message) -> send_after(Time, self(), Message).

-spec send_after(time(), pid() | atom(), term()) -> started().
send_after(Time, To, Message) -> start(Time, once, fun() -> catch To ! Message end).

-spec send_interval(time(), term()) -> started().
send_interval(Time, Message) -> send_interval(Time, self(), Message).

-spec send_interval(time(), pid() | atom(), term()) -> started().
send_interval(Time, To, Message) -> start(Time, {while_alive, To}, fun() -> catch To ! Message end).

-spec apply_after(time(), module(), atom(), list()) -> started().
apply_after(Time, M, F, Args) -> start(Time, once, fun() -> spawn(M, F, Args) end).

-spec apply_interval(time(), module(), atom(), list()) -> started().
apply_interval(Time, M, F, Args) -> start(Time, {while_alive, self()}, fun() -> spawn(M, F, Args) end).

-spec exit_after(time(), term()) -> started().
exit_after(Time, Reason) -> exit_after(Time, self(), Reason).

-spec exit_after(time(), pid() | atom(), term()) -> started().
exit_after(Time, Name, Reason) when is_atom(Name) -> start(Time, once, fun() -> catch exit(whereis(Name), Reason) end);
exit_after(Time, Pid, Reason) -> start(Time, once, fun() -> exit(Pid, Reason) end).

-spec kill_after(time()) -> started().
kill_after(Time) -> kill_after(Time, self()).

-spec kill_after(time(), pid() | atom()) -> started().
kill_after(Time, Target) -> exit_after(Time, Target, kill).

start(Time, _, _) when not is_integer(Time); Time < 0 -> {error, badarg};
start(Time, once, Action) -> {ok, {timer, spawn(fun() -> sleep(Time), Action() end)}};
start(Time, {while_alive, Owner}, Action) -> {ok, {timer, spawn(fun() -> monitor(process, Owner), repeat(Time, Action) end)}}.

repeat(Time, Action) ->
    receive
        {'DOWN', _, _, _, _} -> ok
    after Time ->
        Action(),
        repeat(Time, Action)
    end.

-spec cancel(term()) -> {ok, cancel} | {error, badarg}.
cancel({timer, Pid}) when is_pid(Pid) ->
    exit(Pid, kill),
    {ok, cancel};
cancel(_) -> {error, badarg}.
