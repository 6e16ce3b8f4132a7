%% The logging macros, for where OTP is not installed. As with OTP's, the
%% arguments are evaluated only if their level is logged.
-ifndef(LOGGER_HRL).
-define(LOGGER_HRL, true).

-define(ERLFLOW_IF_LOGGED(Level, Call),
        case logger:allow(Level, ?MODULE) of false -> ok; true -> Call end).

-define(LOCATION, #{file => ?FILE, line => ?LINE, mfa => {?MODULE, ?FUNCTION_NAME, ?FUNCTION_ARITY}}).

-define(LOG(Level, What), ?ERLFLOW_IF_LOGGED(Level, logger:log(Level, What))).
-define(LOG(Level, What, More), ?ERLFLOW_IF_LOGGED(Level, logger:log(Level, What, More))).
-define(LOG(Level, What, Args, Metadata), ?ERLFLOW_IF_LOGGED(Level, logger:log(Level, What, Args, Metadata))).

-define(LOG_DEBUG(What), ?LOG(debug, What)).
-define(LOG_DEBUG(What, More), ?LOG(debug, What, More)).
-define(LOG_DEBUG(What, Args, Metadata), ?LOG(debug, What, Args, Metadata)).

-define(LOG_INFO(What), ?LOG(info, What)).
-define(LOG_INFO(What, More), ?LOG(info, What, More)).
-define(LOG_INFO(What, Args, Metadata), ?LOG(info, What, Args, Metadata)).

-define(LOG_NOTICE(What), ?LOG(notice, What)).
-define(LOG_NOTICE(What, More), ?LOG(notice, What, More)).
-define(LOG_NOTICE(What, Args, Metadata), ?LOG(notice, What, Args, Metadata)).

-define(LOG_WARNING(What), ?LOG(warning, What)).
-define(LOG_WARNING(What, More), ?LOG(warning, What, More)).
-define(LOG_WARNING(What, Args, Metadata), ?LOG(warning, What, Args, Metadata)).

-define(LOG_ERROR(What), ?LOG(error, What)).
-define(LOG_ERROR(What, More), ?LOG(error, What, More)).
-define(LOG_ERROR(What, Args, Metadata), ?LOG(error, What, Args, Metadata)).

-define(LOG_CRITICAL(What), ?LOG(critical, What)).
-define(LOG_CRITICAL(What, More), ?LOG(critical, What, More)).
-define(LOG_CRITICAL(What, Args, Metadata), ?LOG(critical, What, Args, Metadata)).

-define(LOG_ALERT(What), ?LOG(alert, What)).
-define(LOG_ALERT(What, More), ?LOG(alert, What, More)).
-define(LOG_ALERT(What, Args, Metadata), ?LOG(alert, What, Args, Metadata)).

-define(LOG_EMERGENCY(What), ?LOG(emergency, What)).
-define(LOG_EMERGENCY(What, More), ?LOG(emergency, What, More)).
-define(LOG_EMERGENCY(What, Args, Metadata), ?LOG(emergency, What, Args, Metadata)).

-endif.
