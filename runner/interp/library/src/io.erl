%% Output only. Every device is the run's output, which takes Unicode and is no terminal.
-module(io).
-export([columns/0, columns/1, format/1, format/2, format/3, fwrite/1, fwrite/2, fwrite/3, nl/0, nl/1,
         printable_range/0, put_chars/1, put_chars/2, setopts/1, setopts/2, write/1, write/2]).

-spec put_chars(unicode:chardata()) -> ok.
put_chars(Text) -> put_chars(standard_io, Text).

-spec put_chars(io:device(), unicode:chardata()) -> ok.
put_chars(Device, Text) -> erlflow:write(Device, unicode:characters_to_binary(Text)).

-spec format(io:format()) -> ok.
format(Format) -> format(Format, []).

-spec format(io:format(), list()) -> ok.
format(Format, Args) -> format(standard_io, Format, Args).

-spec format(io:device(), io:format(), list()) -> ok.
format(Device, Format, Args) -> put_chars(Device, io_lib:format(Format, Args)).

-spec fwrite(io:format()) -> ok.
fwrite(Format) -> format(Format).

-spec fwrite(io:format(), list()) -> ok.
fwrite(Format, Args) -> format(Format, Args).

-spec fwrite(io:device(), io:format(), list()) -> ok.
fwrite(Device, Format, Args) -> format(Device, Format, Args).

-spec write(term()) -> ok.
write(Term) -> write(standard_io, Term).

-spec write(io:device(), term()) -> ok.
write(Device, Term) -> format(Device, "~w", [Term]).

-spec nl() -> ok.
nl() -> nl(standard_io).

-spec nl(io:device()) -> ok.
nl(Device) -> put_chars(Device, "\n").

-spec columns() -> {error, enotsup}.
columns() -> columns(standard_io).

-spec columns(io:device()) -> {error, enotsup}.
columns(_) -> {error, enotsup}.

-spec printable_range() -> latin1.
printable_range() -> latin1.

-spec setopts(list()) -> ok.
setopts(Options) -> setopts(standard_io, Options).

%% The options concern input, and the encoding of the terminal.
-spec setopts(io:device(), list()) -> ok.
setopts(Device, Options) when is_list(Options) -> put_chars(Device, "").
