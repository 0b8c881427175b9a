#include "wrapper/pass/llvm/marking.h"

#include "runtime/pass_abi.h"
#include "wrapper/pass/llvm/markers.h"
#include "wrapper/pass/llvm/variants.h"
#include "wrapper/pass/reach.h"
#include "wrapper/settings/selection.h"

namespace iflame
{

namespace
{

constexpr char entry_hook_attribute[] = "instrument-function-entry-inlined";
constexpr char exit_hook_attribute[] = "instrument-function-exit-inlined";
constexpr char entry_hook[] = "__cyg_profile_func_enter", exit_hook[] = "__cyg_profile_func_exit";

/* Clones and the parts of a coroutine inherit these. The first two hold a serialized Function. */
constexpr char counted_attribute[] = "iflame-counted", coroutine_attribute[] = "iflame-coroutine";
constexpr char held_attribute[] = "iflame-held"; /* it is noinline only until it has its markers */

constexpr char marked_flag[] = "iflame-marked";

/* Returns whether clang had asked for hooks. The entry's attribute also serves -pg. */
bool take_hook_attributes(llvm::Function &code)
{
    bool has_hooks = code.hasFnAttribute(exit_hook_attribute);
    if (selection_keeps_late_hooks())
        return has_hooks;
    code.removeFnAttr(exit_hook_attribute);
    if (code.getFnAttribute(entry_hook_attribute).getValueAsString() == entry_hook)
        code.removeFnAttr(entry_hook_attribute);
    return has_hooks;
}

/* clang gives a lambda the hooks of the function around it, and so none if there is no such function. */
bool is_lambda(const llvm::Function &code)
{
    static const llvm::Regex call_operator(R"((\$_[0-9]+|Ul.*E[0-9]*_)cl[EI])");
    const llvm::DISubprogram *source = code.getSubprogram();
    return source && has_prefix(source->getName().str(), {"operator()"}) &&
           call_operator.match(code.getName());
}

/* The processor's intrinsics are functions without debug information that are always inlined. */
bool is_left_out_by_clang(const llvm::Function &code)
{
    return code.hasFnAttribute(llvm::Attribute::Naked) || calls_base_variant(code) ||
           is_outlined(code.getName().str()) ||
           (code.hasFnAttribute(llvm::Attribute::AlwaysInline) && !code.getSubprogram());
}

class Marking
{
  public:
    explicit Marking(llvm::Module &module) : module_(module), library_(llvm::Triple(module.getTargetTriple()))
    {
    }

    void run()
    {
        llvm::for_each(module_, inline_base_variant);
        for (llvm::Function &code : module_)
            if (!code.isDeclaration())
                mark(code);
        for (llvm::Function &code : module_) {
            if (may_be_counted(code))
                forget_purity(code);
            for (llvm::Instruction &statement : llvm::instructions(code))
                if (auto *call = llvm::dyn_cast<llvm::CallBase>(&statement); call && !call->isInlineAsm())
                    adjust_call(*call);
        }
        module_.appendModuleInlineAsm(selection_notes());
    }

  private:
    struct File {
        std::string path; /* as the debug information has it */
        bool is_system, is_left_out;
    };

    /* A function without debug information is taken to be in the source file. */
    const File &file_of(const llvm::Function &code)
    {
        const llvm::DIFile *node = code.getSubprogram() ? code.getSubprogram()->getFile() : nullptr;
        auto [entry, is_new] = files_.try_emplace(node);
        if (!is_new)
            return entry->second;
        const std::string &source = module_.getSourceFileName();
        std::string name = node ? node->getFilename().str() : source, path = node ? full_path(*node) : source;
        const char *opened = selection_path_as_opened(name.c_str(), path.c_str());
        bool is_system = selection_is_system_header_of(opened, source.c_str());
        return entry->second = {path, is_system,
                                (is_system && !selection_counts_system_headers()) ||
                                    selection_excludes_file(opened)};
    }

    std::optional<Function> describe_if_counted(llvm::Function &code)
    {
        if (!take_hook_attributes(code) && !is_lambda(code))
            return {};
        const File &file = file_of(code);
        if (is_left_out_by_clang(code))
            return {};
        std::string linkage_name = linkage_name_of(code);
        const llvm::DISubprogram *source = code.getSubprogram();
        unsigned line = source ? source->getLine() : 0;
        if (file.is_left_out || selection_excludes_name(linkage_name.c_str())) {
            if (!file.is_left_out)
                excluded_by_name_.insert(&code);
            selection_note_left_out(linkage_name.c_str(), file.path.c_str(), line);
            return {};
        }
        bool is_local = code.hasLocalLinkage();
        return Function{
            linkage_name,
            source ? source->getName().str() : "",
            file.path,
            is_local ? llvm::sys::path::filename(module_.getSourceFileName()).str() : "",
            line,
            0,
            selection_function_flags(is_local, code.hasAvailableExternallyLinkage(), file.is_system)};
    }

    void mark(llvm::Function &code)
    {
        std::optional<Function> function = describe_if_counted(code);
        add_restores(code);
        if (code.isPresplitCoroutine()) {
            code.addFnAttr(coroutine_attribute, function ? function->serialized() : "");
            hold(code);
            return;
        }
        add_save(code);
        if (function) {
            code.addFnAttr(counted_attribute, function->serialized());
            add_markers(code, &*function);
            /* LLVM would replace the calls of a function that has the name of one of the C library's. */
            if (llvm::LibFunc known; library_.getLibFunc(code, known) && !code.isDeclarationForLinker())
                code.addFnAttr(llvm::Attribute::NoBuiltin);
        }
    }

    static void hold(llvm::Function &code)
    {
        if (code.hasFnAttribute(llvm::Attribute::NoInline))
            return;
        code.removeFnAttr(llvm::Attribute::AlwaysInline);
        code.addFnAttr(llvm::Attribute::NoInline);
        code.addFnAttr(held_attribute);
    }

    /* Or it calls a function that may be. The C library's and the compiler's own names are reserved. */
    bool may_be_counted(const llvm::Function &code)
    {
        if (!code.isDeclaration())
            return counted_function(code) || calls_base_variant(code) || excluded_by_name_.count(&code) ||
                   !file_of(code).is_system;
        llvm::LibFunc known;
        return !code.isIntrinsic() && !has_prefix(code.getName().str(), {"__", "_ZSt", "_ZNSt", "_ZNKSt"}) &&
               !library_.getLibFunc(code, known);
    }

    /* A function that holds an inlined counted call pays for a block at each of its own calls. One that is
     * excluded by name is mostly called more often than any that is still counted, so it gets no such call.
     * But some functions must be inlined or have no other copy, and a lambda has no name to exclude. */
    void adjust_call(llvm::CallBase &call)
    {
        const llvm::Function *callee = callee_of(call);
        if (call.onlyReadsMemory() && (!callee || may_be_counted(*callee)))
            forget_purity(call);
        /* Calls from two lines that became one would have neither line. */
        if (!llvm::isa<llvm::IntrinsicInst>(call) && !call.doesNotReturn())
            call.addFnAttr(llvm::Attribute::NoMerge);
        if (callee && excluded_by_name_.count(call.getFunction()) && counted_function(*callee) &&
            !call.hasFnAttr(llvm::Attribute::AlwaysInline) && !callee->hasAvailableExternallyLinkage() &&
            !is_lambda(*callee))
            call.setIsNoInline();
    }

    llvm::Module &module_;
    llvm::TargetLibraryInfoImpl library_;
    std::map<const llvm::DIFile *, File> files_;
    llvm::DenseSet<const llvm::Function *> excluded_by_name_;
};

bool is_for_offload_target(const llvm::Module &module)
{
    bool is_for_x86_64 = llvm::Triple(module.getTargetTriple()).getArch() == llvm::Triple::x86_64;
    return module.getModuleFlag("openmp-device") || !(is_for_x86_64 || is_for_aarch64(module));
}

const Function *function_in(const llvm::Function &code, const char *attribute)
{
    return Function::parse(code.getFnAttribute(attribute).getValueAsString().str());
}

} // namespace

bool is_marked(const llvm::Module &module)
{
    return module.getModuleFlag(marked_flag);
}

void mark_module(llvm::Module &module)
{
    if (is_for_offload_target(module)) {
        llvm::for_each(module, take_hook_attributes);
    } else if (!is_marked(module)) {
        module.addModuleFlag(llvm::Module::Max, marked_flag, 1);
        Marking(module).run();
    }
}

bool mark_coroutine_part(llvm::Function &code)
{
    if (!code.hasFnAttribute(coroutine_attribute) || code.isPresplitCoroutine())
        return false;
    add_save(code);
    if (const Function *coroutine = function_in(code, coroutine_attribute)) {
        Function part = *coroutine;
        for (const char *suffix : {".resume", ".destroy", ".cleanup"})
            if (code.getName().contains(suffix))
                part.linkage_name += suffix;
        code.addFnAttr(counted_attribute, part.serialized());
        add_markers(code, &part);
    }
    if (code.hasFnAttribute(held_attribute))
        code.removeFnAttr(llvm::Attribute::NoInline);
    code.removeFnAttr(coroutine_attribute);
    return true;
}

const Function *counted_function(const llvm::Function &code)
{
    return function_in(code, counted_attribute);
}

void divert_hook_calls(llvm::Module &module)
{
    for (auto [hook_name, own_name] : {std::pair(entry_hook, PASS_SYMBOL_PREFIX "own_enter"),
                                       std::pair(exit_hook, PASS_SYMBOL_PREFIX "own_exit")}) {
        llvm::Function *hook = module.getFunction(hook_name);
        if (!hook || is_for_offload_target(module))
            continue;
        hook->replaceUsesWithIf(module.getOrInsertFunction(own_name, hook->getFunctionType()).getCallee(),
                                [](llvm::Use &use) { return llvm::isa<llvm::CallBase>(use.getUser()); });
    }
}

} // namespace iflame
