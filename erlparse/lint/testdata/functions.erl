-module(functions).
-module(again).
-export([calls/0, absent/1, module_info/0, behaviour_info/1]).
-import(lists, [sort/1, seq/2]).
-import(other, [sort/1]).
-compile({inline, [gone/7]}).
-callback c() -> ok.

calls() -> sort([]), length([]), fun length/1, module_info(), missing(1), fun lacking/2.
-export([late/0]).
-spec nowhere() -> ok.
calls() -> ok.
seq(_, _) -> ok.
module_info(_) -> ok.
late() -> fun sort/1.
