%% The part of io_lib that is not in package bif.
-module(io_lib).
-export([deep_char_list/1, fwrite/2, nl/0, print/1, write/1, write/2, write_atom/1]).

-spec fwrite(io:format(), list()) -> io_lib:chars().
fwrite(Format, Args) -> io_lib:format(Format, Args).

-spec nl() -> string().
nl() -> "\n".

-spec print(term()) -> io_lib:chars().
print(Term) -> hd(io_lib:format("~p", [Term])).

-spec write(term()) -> io_lib:chars().
write(Term) -> write(Term, -1).

-spec write(term(), integer()) -> io_lib:chars().
write(Term, Depth) -> hd(io_lib:format("~W", [Term, Depth])).

-spec write_atom(atom()) -> io_lib:chars().
write_atom(Atom) -> hd(io_lib:format("~tw", [binary_to_atom(atom_to_binary(Atom))])).

-spec deep_char_list(term()) -> boolean().
deep_char_list(Term) ->
    try io_lib:char_list(lists:flatten(Term)) catch error:function_clause -> false end.
