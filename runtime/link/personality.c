/* Tells the runtime where an exception is going, before any destructor runs.
 * This is an archive member of its own, so that only C++ programs need the C++ library. */
#include "runtime/link/runtime.h"

#include <unwind.h>

typedef _Unwind_Reason_Code personality(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                        struct _Unwind_Exception *exception, struct _Unwind_Context *context);
personality __real___gxx_personality_v0;
WRAPPER_VISIBILITY personality __wrap___gxx_personality_v0;

/* The catcher may be in a library whose personality routine is not wrapped. But libgcc and LLVM's
 * libunwind both leave its stack pointer in the exception, once their search has found it. */
static uintptr_t catcher_of(const struct _Unwind_Exception *exception, _Unwind_Action actions)
{
    if (actions & _UA_FORCE_UNWIND)
        return UINTPTR_MAX;
#if ARCH_HAS_FRAME_CHAIN
    return exception->private_2;
#else
    (void)exception;
    return 0;
#endif
}

PROFILER_CODE _Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
                                                              _Unwind_Exception_Class class,
                                                              struct _Unwind_Exception *exception,
                                                              struct _Unwind_Context *context)
{
    _Unwind_Reason_Code reason = __real___gxx_personality_v0(version, actions, class, exception, context);
    /* The context's CFA is that of the frame's callee, which is the frame's own stack pointer. */
    if (iflame_anchor && reason == _URC_INSTALL_CONTEXT)
        iflame_anchor->exception_landing(_Unwind_GetCFA(context), catcher_of(exception, actions));
    return reason;
}
