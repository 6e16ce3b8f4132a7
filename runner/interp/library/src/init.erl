%% The node was started with no arguments. OTP's scanner asks, to learn which features are on.
-module(init).
-export([get_argument/1, get_arguments/0, get_plain_arguments/0]).

-spec get_arguments() -> [].
get_arguments() -> [].

-spec get_argument(atom()) -> error.
get_argument(_) -> error.

-spec get_plain_arguments() -> [].
get_plain_arguments() -> [].
