/* What the wrapper's objects need from the runtime besides the hooks, so that a baseline can link them. */
const char iflame_objects_must_be_linked_by_iflame_cc_or_iflame_cxx = 0;
