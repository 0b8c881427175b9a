#include "runtime/code/hidden_names.h"

#include "runtime/support/text.h"
#include "runtime/system/lock.h"
#include "runtime/system/memory.h"
#include "runtime/trace/records.h"

#include <sys/auxv.h>

enum { MOST_NAMES = 128 };

struct extent {
    uintptr_t start, end;
};

struct hidden_name {
    struct extent code;
    const char *text;
    bool is_weak;
    bool stored;
};

struct hidden_names {
    size_t count;
    struct hidden_name items[MOST_NAMES];
};

/* The start of .eh_frame_hdr, in the one form that linkers write. Offsets are from its start. */
struct function_index {
    uint8_t form[4];
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, description;
    } functions[];
};

struct exports {
    const ElfW(Sym) * symbols;
    size_t count;
    const char *strings;
    const struct function_index *index;
};

static const void *segment_of_type(const struct module *module, uint32_t type)
{
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == type)
            return (const void *)(module->bias + module->segments[i].p_vaddr);
    return NULL;
}

static const void *dynamic_table(const struct module *module, long tag)
{
    const ElfW(Dyn) *entry = segment_of_type(module, PT_DYNAMIC);
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    if (!entry || entry->d_tag != tag)
        return NULL;
    /* The loader adds the bias only where it can write. */
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(address >= module->low && address < module->high ? address
                                                                           : address + module->bias);
}

/* Only a hash table tells. In GNU's, the last symbol ends the chain that starts last. */
static size_t count_symbols(const struct module *module)
{
    const uint32_t *table = dynamic_table(module, DT_GNU_HASH);
    if (!table) {
        table = dynamic_table(module, DT_HASH);
        return table ? table[1] : 0;
    }
    uint32_t bucket_count = table[0], first_hashed = table[1], last = 0;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first_hashed)
        return 0;
    while (!(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return last + 1;
}

/* It ends where the next function starts. Empty if the index does not tell. */
static struct extent function_at(const struct module *module, const struct function_index *index,
                                 uintptr_t address)
{
    if (address < module->code_low || address >= module->code_high || !index ||
        !iflame_same_bytes(index->form, "\x01\x1b\x03\x3b", sizeof index->form))
        return (struct extent){0};
    struct extent found = {address, module->code_high};
    for (size_t low = 0, high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uintptr_t start = (uintptr_t)index + (uintptr_t)index->functions[middle].start;
        if (start <= address) {
            found.start = start;
            low = middle + 1;
        } else {
            found.end = start;
            high = middle;
        }
    }
    return found;
}

/* Prefers strchr to index, sin to sinf64, and memmove to memcpy, which is only one use of that code. */
static bool is_better(const struct hidden_name *one, const struct hidden_name *other)
{
    if ((one->text[0] == '_') != (other->text[0] == '_'))
        return other->text[0] == '_';
    if (one->is_weak != other->is_weak)
        return other->is_weak;
    size_t i = 0;
    while (one->text[i] && one->text[i] == other->text[i])
        i++;
    return other->text[i] && (!one->text[i] || one->text[i] > other->text[i]);
}

static void add_name(struct module *module, const struct exports *exports, const ElfW(Sym) * symbol,
                     struct extent code)
{
    if (code.start == code.end)
        return;
    struct hidden_names *names = module->hidden_names;
    struct hidden_name name = {code, exports->strings + symbol->st_name,
                               ELF32_ST_BIND(symbol->st_info) == STB_WEAK, false};
    size_t i = 0;
    while (i < names->count && names->items[i].code.start != code.start)
        i++;
    if (i == names->count && i < MOST_NAMES)
        names->items[names->count++] = name;
    else if (i < names->count && is_better(&name, &names->items[i]))
        names->items[i] = name;
}

/* Adds the name of the function that is entered at `start`, and returns its code. */
static struct extent add_entry(struct module *module, const struct exports *exports, const ElfW(Sym) * symbol,
                               uintptr_t start)
{
    struct extent code = function_at(module, exports->index, start);
    if (code.end)
        code.start = start;
    add_name(module, exports, symbol, code);
    return code;
}

/* Where a stub branches to, in a function that follows it closely; otherwise 0. On a processor without ERMS,
 * memmove and memset are such stubs, and leave most sizes to the variant that was not chosen. */
static uintptr_t branch_out_of(struct extent stub)
{
#ifdef ARCH_X86_64
    enum { LONGEST_STUB = 128, REACH = 1024, BRANCH_SIZE = 6 };
    if (stub.end - stub.start > LONGEST_STUB)
        return 0;
    for (uintptr_t next = stub.start + BRANCH_SIZE; next <= stub.end; next++) {
        const uint8_t *code = (const uint8_t *)(next - BRANCH_SIZE);
        uint32_t distance;
        iflame_copy(&distance, code + 2, sizeof distance);
        bool is_conditional_jump = code[0] == 0x0f && (code[1] & 0xf0) == 0x80;
        if (is_conditional_jump && distance < REACH && next + distance >= stub.end)
            return next + distance;
    }
#else
    (void)stub;
#endif
    return 0;
}

/* Where a function goes that is nothing but a jump, as the vdso's can be; otherwise its own start. */
static uintptr_t jump_target(uintptr_t start)
{
#ifdef ARCH_X86_64
    const uint8_t *code = (const uint8_t *)start;
    if (iflame_same_bytes(code, "\xf3\x0f\x1e\xfa", 4)) /* endbr64 */
        code += 4;
    int32_t distance;
    iflame_copy(&distance, code + 1, sizeof distance);
    if (code[0] == 0xe9)
        return (uintptr_t)code + 1 + sizeof distance + (uintptr_t)distance;
#endif
    return start;
}

/* Other processors' resolvers expect arguments of their own. */
static uintptr_t ifunc_target(uintptr_t resolver)
{
#if defined(ARCH_X86_64) || defined(ARCH_AARCH64)
    return ((uintptr_t(*)(uint64_t, const void *))resolver)(getauxval(AT_HWCAP), NULL);
#else
    (void)resolver;
    return 0;
#endif
}

void iflame_hidden_names_list(struct module *module)
{
    /* Any other library's resolvers could do anything. */
    const char *file_name = iflame_base_name(module->path);
    bool is_vdso = iflame_equal(module->path, VDSO_PATH);
    if (!is_vdso && !iflame_equal(file_name, "libc.so.6") && !iflame_equal(file_name, "libm.so.6"))
        return;
    struct exports exports = {dynamic_table(module, DT_SYMTAB), count_symbols(module),
                              dynamic_table(module, DT_STRTAB), segment_of_type(module, PT_GNU_EH_FRAME)};
    iflame_lock();
    module->hidden_names = iflame_allocate(sizeof *module->hidden_names);
    iflame_unlock();
    for (size_t i = 0; module->hidden_names && exports.symbols && exports.strings && i < exports.count; i++) {
        const ElfW(Sym) *symbol = &exports.symbols[i];
        uintptr_t address = module->bias + symbol->st_value;
        if (symbol->st_shndx == SHN_UNDEF)
            continue;
        if (ELF32_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC) {
            struct extent chosen = add_entry(module, &exports, symbol, ifunc_target(address));
            add_name(module, &exports, symbol, function_at(module, exports.index, branch_out_of(chosen)));
        } else if (is_vdso && ELF32_ST_TYPE(symbol->st_info) == STT_FUNC) {
            add_entry(module, &exports, symbol, address);
            add_entry(module, &exports, symbol, jump_target(address));
        }
    }
}

struct hidden_name *iflame_hidden_name_to_store(const struct module *module, uintptr_t address)
{
    struct hidden_names *names = module->hidden_names;
    for (size_t i = 0; names && i < names->count; i++) {
        struct hidden_name *name = &names->items[i];
        /* A stale answer only leads to the lock. */
        if (address >= name->code.start && address < name->code.end)
            return __atomic_load_n(&name->stored, __ATOMIC_RELAXED) ? NULL : name;
    }
    return NULL;
}

void iflame_hidden_name_store(const struct module *module, struct hidden_name *name)
{
    if (!name->stored)
        iflame_records_add_code(module->ref, name->code.start - module->bias,
                                name->code.end - name->code.start, name->text);
    __atomic_store_n(&name->stored, true, __ATOMIC_RELAXED);
}

void iflame_hidden_names_restart(void)
{
    for (const struct module *module = iflame_modules(); module; module = module->next)
        for (size_t i = 0; module->hidden_names && i < module->hidden_names->count; i++)
            module->hidden_names->items[i].stored = false;
}
