%% Logging as a node does by default: what is at least a notice is printed.
-module(logger).
-export([alert/1, alert/2, alert/3, critical/1, critical/2, critical/3, debug/1, debug/2, debug/3,
         emergency/1, emergency/2, emergency/3, error/1, error/2, error/3, info/1, info/2, info/3,
         notice/1, notice/2, notice/3, warning/1, warning/2, warning/3]).
-export([allow/2, log/2, log/3, log/4, macro_log/3, macro_log/4, macro_log/5]).
-compile({no_auto_import, [error/1, error/2, error/3]}).

-spec alert(term()) -> ok.
alert(What) -> log(alert, What).
-spec alert(term(), term()) -> ok.
alert(What, Args) -> log(alert, What, Args).
-spec alert(term(), term(), map()) -> ok.
alert(What, Args, Metadata) -> log(alert, What, Args, Metadata).

-spec critical(term()) -> ok.
critical(What) -> log(critical, What).
-spec critical(term(), term()) -> ok.
critical(What, Args) -> log(critical, What, Args).
-spec critical(term(), term(), map()) -> ok.
critical(What, Args, Metadata) -> log(critical, What, Args, Metadata).

-spec debug(term()) -> ok.
debug(What) -> log(debug, What).
-spec debug(term(), term()) -> ok.
debug(What, Args) -> log(debug, What, Args).
-spec debug(term(), term(), map()) -> ok.
debug(What, Args, Metadata) -> log(debug, What, Args, Metadata).

-spec emergency(term()) -> ok.
emergency(What) -> log(emergency, What).
-spec emergency(term(), term()) -> ok.
emergency(What, Args) -> log(emergency, What, Args).
-spec emergency(term(), term(), map()) -> ok.
emergency(What, Args, Metadata) -> log(emergency, What, Args, Metadata).

-spec error(term()) -> ok.
error(What) -> log(error, What).
-spec error(term(), term()) -> ok.
error(What, Args) -> log(error, What, Args).
-spec error(term(), term(), map()) -> ok.
error(What, Args, Metadata) -> log(error, What, Args, Metadata).

-spec info(term()) -> ok.
info(What) -> log(info, What).
-spec info(term(), term()) -> ok.
info(What, Args) -> log(info, What, Args).
-spec info(term(), term(), map()) -> ok.
info(What, Args, Metadata) -> log(info, What, Args, Metadata).

-spec notice(term()) -> ok.
notice(What) -> log(notice, What).
-spec notice(term(), term()) -> ok.
notice(What, Args) -> log(notice, What, Args).
-spec notice(term(), term(), map()) -> ok.
notice(What, Args, Metadata) -> log(notice, What, Args, Metadata).

-spec warning(term()) -> ok.
warning(What) -> log(warning, What).
-spec warning(term(), term()) -> ok.
warning(What, Args) -> log(warning, What, Args).
-spec warning(term(), term(), map()) -> ok.
warning(What, Args, Metadata) -> log(warning, What, Args, Metadata).

-spec allow(atom(), module()) -> boolean().
allow(Level, _) -> Level =/= info andalso Level =/= debug.

-spec log(atom(), term()) -> ok.
log(Level, What) when is_map(What); is_tuple(hd(What)) -> log(Level, "~tp", [What]);
log(Level, Text) -> log(Level, "~ts", [Text]).

-spec log(atom(), term(), term()) -> ok.
log(Level, What, Metadata) when is_map(Metadata), not is_function(What) -> log(Level, What);
log(Level, What, Args) ->
    allow(Level, ?MODULE) andalso io:format(user, "~s: ~ts~n", [Level, text(What, Args)]),
    ok.

-spec log(atom(), term(), term(), map()) -> ok.
log(Level, What, Args, _) -> log(Level, What, Args).

text(Fun, Arg) when is_function(Fun, 1) ->
    case Fun(Arg) of
        {Format, Args} -> text(Format, Args);
        Other -> text("~tp", [Other])
    end;
text(Format, Args) ->
    try io_lib:format(Format, Args) catch error:badarg -> io_lib:format("bad format ~tp for ~tp", [Format, Args]) end.

-spec macro_log(map(), atom(), term()) -> ok.
macro_log(_, Level, What) -> log(Level, What).

-spec macro_log(map(), atom(), term(), term()) -> ok.
macro_log(_, Level, What, Args) -> log(Level, What, Args).

-spec macro_log(map(), atom(), term(), term(), map()) -> ok.
macro_log(_, Level, What, Args, _) -> log(Level, What, Args).
