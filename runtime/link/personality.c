/* Tells the runtime where an exception is going, before any destructor runs.
 * This is an archive member of its own, so that only C++ programs need the C++ library. */
#include "runtime/link/runtime.h"

#include <unwind.h>

typedef _Unwind_Reason_Code personality(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                        struct _Unwind_Exception *exception, struct _Unwind_Context *context);
personality __real___gxx_personality_v0, __wrap___gxx_personality_v0;

_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
                                                _Unwind_Exception_Class class,
                                                struct _Unwind_Exception *exception,
                                                struct _Unwind_Context *context)
{
    _Unwind_Reason_Code reason = __real___gxx_personality_v0(version, actions, class, exception, context);
    /* The context's CFA is that of the frame's callee, which is the frame's own stack pointer. */
    if (iflame_anchor && reason == _URC_HANDLER_FOUND)
        iflame_anchor->exception_aimed(_Unwind_GetCFA(context));
    if (iflame_anchor && reason == _URC_INSTALL_CONTEXT)
        iflame_anchor->exception_landing(_Unwind_GetCFA(context));
    return reason;
}
