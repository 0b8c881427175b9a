/* Runs a seccomp filter as the kernel would. Its language is a subset of classic BPF. */
#ifndef IFLAME_RUNTIME_SUPPORT_BPF_H
#define IFLAME_RUNTIME_SUPPORT_BPF_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>

/* Returns the filter's verdict on the call. It is safe with any steps, even those that the kernel would
 * refuse. A filter that runs past its end, as an empty one does, allows the call. */
uint32_t iflame_bpf_run(const struct sock_filter *steps, unsigned length, const struct seccomp_data *call);

#endif
