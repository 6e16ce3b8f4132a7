-module(pick).

-export(['<b>|*,&'/2, unused/1]).

%% Both branches of both choices run, yet no text of the first ever reaches the second.
-spec '<b>|*,&'(boolean(), integer()) -> term().
'<b>|*,&'(Loud, Count) ->
    case Loud of
        true -> Text = "<b>```
loud</b>";
        false -> Text = "quiet"
    end,
    case Count of
        0 -> none;
        1 -> 'wrap up':wrap(Text);
        _ -> many
    end.

-spec unused(term()) -> boolean().
unused(X) ->
    is_atom(X) andalso
        X =/= undefined.
