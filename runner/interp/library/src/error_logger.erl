%% The older interface to logger.
-module(error_logger).
-export([error_msg/1, error_msg/2, error_report/1, format/2, info_msg/1, info_msg/2, info_report/1,
         tty/1, warning_msg/1, warning_msg/2, warning_report/1]).

-spec error_msg(io:format()) -> ok.
error_msg(Format) -> error_msg(Format, []).

-spec error_msg(io:format(), list()) -> ok.
error_msg(Format, Args) -> logger:error(Format, Args).

-spec error_report(term()) -> ok.
error_report(Report) -> error_msg("~tp", [Report]).

-spec warning_msg(io:format()) -> ok.
warning_msg(Format) -> warning_msg(Format, []).

-spec warning_msg(io:format(), list()) -> ok.
warning_msg(Format, Args) -> logger:warning(Format, Args).

-spec warning_report(term()) -> ok.
warning_report(Report) -> warning_msg("~tp", [Report]).

-spec info_msg(io:format()) -> ok.
info_msg(Format) -> info_msg(Format, []).

-spec info_msg(io:format(), list()) -> ok.
info_msg(Format, Args) -> logger:notice(Format, Args).

-spec info_report(term()) -> ok.
info_report(Report) -> info_msg("~tp", [Report]).

-spec format(io:format(), list()) -> ok.
format(Format, Args) -> error_msg(Format, Args).

%% Reports are printed all the same.
-spec tty(boolean()) -> ok.
tty(On) when is_boolean(On) -> ok.
