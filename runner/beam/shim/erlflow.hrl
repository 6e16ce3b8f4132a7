%% The one key that the probes keep in a process's dictionary.
-define(LOG, '$erlflow').

%% The words of a log. Package stream describes them; none is zero.
-define(CODE_BITS, 26).
-define(EVENT(Code, Value), ((Value bsl (?CODE_BITS + 1)) bor (Code bsl 1))).
-define(VALUE(Value), ((Value + 1) bsl 1)).
-define(STAMP(Time), ((Time bsl 1) bor 1)).

%% The clock that all the VMs of one machine share, cut to fit a stamp.
-define(NOW, (os:perf_counter() band (1 bsl 58 - 1))).

-define(MAX_VALUE, 16#ffffffff).

%% The cells of the VM's shared counters.
-define(BACKLOG, 1).
-define(LAST_TAG, 2).
-define(LAST_TEST, 3).

%% What the collector shares with the probes, as the persistent term ?LOG.
-record(shared, {
    collector :: pid(),
    counters :: atomics:atomics_ref(),
    wanted :: #{module() => true},  % what erlflow must see before it is loaded
    project :: #{module() => true},  % the project's modules, measured or not
    roots :: [string()]  % the folder in which the build may have found more
}).

%% What a process says of itself with each chunk of its log.
-record(identity, {
    initial :: mfa(),
    name :: atom() | [],
    leader :: pid(),
    parent :: pid() | undefined,
    role :: erlflow_build:role()
}).
