%% The codes of the markers that package trace describes.
-define(BORN, 1).
-define(DETOUR, 2).
-define(ITERATION, 3).
-define(ACCEPT, 4).
-define(INTERCEPT, 5).
-define(PASS_THROUGH, 6).
-define(MOCK_RETURN, 7).
-define(MOCK_RAISE, 8).
-define(SELECT, 9).
-define(CONFUSE, 10).
-define(FORGET, 11).
-define(DISPATCH, 12).
-define(POSTPONE, 13).
-define(CONCLUDE, 14).
-define(START_CHILD, 15).

%% The origin of a message that no measured send has tagged.
-define(UNKNOWN, 0).

-define(BIT(Boolean), case Boolean of true -> 1; false -> 0 end).
