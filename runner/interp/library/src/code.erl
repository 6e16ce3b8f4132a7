%% Modules need no loading here, but their on_load functions must run.
-module(code).
-export(['$on_load'/3]).

%% The machine calls this in place of the first call into such a module.
-spec '$on_load'(fun(() -> term()), function(), list()) -> term().
'$on_load'(OnLoad, Wanted, Args) ->
    {_, Ref} = spawn_monitor(fun() -> exit({returned, OnLoad()}) end),
    receive
        {'DOWN', Ref, _, _, {returned, ok}} -> apply(Wanted, Args);
        {'DOWN', Ref, _, _, _} -> erlflow:refuse("modules whose on_load function fails")
    end.
