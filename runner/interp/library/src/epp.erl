%% The one function of the preprocessor that OTP's printers call.
-module(epp).
-export([default_encoding/0]).

-spec default_encoding() -> utf8.
default_encoding() -> utf8.
