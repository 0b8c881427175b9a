#include "wrapper/pass/gcc/assembly.h"

#include "runtime/pass_abi.h"

namespace iflame
{

namespace
{

tree text_constant(const std::string &text)
{
    return build_string(static_cast<unsigned>(text.size() + 1), text.c_str());
}

vec<tree, va_gc> *operand_list(const std::vector<AssemblyOperand> &operands)
{
    vec<tree, va_gc> *list = nullptr;
    for (const AssemblyOperand &operand : operands)
        vec_safe_push(list, build_tree_list(build_tree_list(NULL_TREE, text_constant(operand.constraint)),
                                            operand.value));
    return list;
}

void replace_all(std::string &text, const std::string &from, const std::string &to)
{
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
}

#if defined(TARGET_AARCH64) || defined(GCC_AARCH64_H)

std::unique_ptr<Machine> current_machine()
{
    return Machine::aarch64();
}

bool takes_addresses()
{
    return false;
}

std::string in_dialect(const std::string &text)
{
    return text;
}

std::string address_operand(const std::string &number)
{
    return "%" + number;
}

/* The runtime keeps only the first 128 bits of each vector register. */
void add_wide_registers(std::vector<const char *> &clobbers)
{
    if (!TARGET_SVE)
        return;
    for (unsigned number = V0_REGNUM; number <= P15_REGNUM; number++)
        if (FP_REGNUM_P(number) || PR_REGNUM_P(number))
            clobbers.push_back(reg_names[number]);
}

#else

/* Where a linker may drop a function, it must be able to drop its cold code too, which refers to it.
 * mold keeps every section whose name has no dot. */
std::unique_ptr<Machine> current_machine()
{
    static unsigned sections;
    std::string cold = ".iflame_text,\"ax?\",@progbits";
    if (flag_function_sections)
        cold += ",unique," + std::to_string(sections++);
    return Machine::x86_64({flag_pic && !flag_pie, cold});
}

bool takes_addresses()
{
    return ASSEMBLER_DIALECT == ASM_ATT;
}

std::string in_dialect(const std::string &text)
{
    return takes_addresses() ? text : ".att_syntax noprefix\n" + text + "\n.intel_syntax noprefix";
}

std::string address_operand(const std::string &number)
{
    return takes_addresses() ? "%a" + number : "(%" + number + ")";
}

void add_wide_registers(std::vector<const char *> &)
{
}

#endif

} // namespace

gasm *build_assembly(const std::string &text, const std::vector<AssemblyOperand> &outputs,
                     const std::vector<AssemblyOperand> &inputs, const std::vector<const char *> &clobbers)
{
    vec<tree, va_gc> *clobber_list = nullptr;
    for (const char *name : clobbers)
        vec_safe_push(clobber_list, build_tree_list(NULL_TREE, text_constant(name)));
    gasm *statement = gimple_build_asm_vec(text.c_str(), operand_list(inputs), operand_list(outputs),
                                           clobber_list, nullptr);
    gimple_asm_set_volatile(statement, true);
    for (const AssemblyOperand &output : outputs)
        if (TREE_CODE(output.value) == SSA_NAME)
            SSA_NAME_DEF_STMT(output.value) = statement;
    return statement;
}

tree runtime_function(const char *name, tree type)
{
    tree identifier = get_identifier((PASS_SYMBOL_PREFIX + std::string(name)).c_str());
    if (cgraph_node *known = cgraph_node::get_for_asmname(identifier))
        return known->decl;
    tree declaration = build_fn_decl(IDENTIFIER_POINTER(identifier), type);
    SET_DECL_ASSEMBLER_NAME(declaration, identifier);
    DECL_VISIBILITY(declaration) = VISIBILITY_HIDDEN;
    DECL_VISIBILITY_SPECIFIED(declaration) = 1;
    cgraph_node::get_create(declaration);
    return declaration;
}

Assembler::Assembler()
    : machine_(current_machine()), block_(create_tmp_reg(ptr_type_node, "iflame_block")),
      saved_(create_tmp_reg(ptr_type_node, "iflame_saved"))
{
}

gasm *Assembler::build(const Snippet &snippet, location_t location, tree value) const
{
    std::string text = with_note_of_place(snippet.text);
    replace_all(text, "%", "%%");
    auto variable = [&](Operand operand) {
        if (operand == BLOCK || operand == SAVED)
            return operand == BLOCK ? block_ : saved_;
        return value && operand & (NUMBER | CFA) ? value : make_ssa_name(ptr_type_node);
    };

    std::vector<AssemblyOperand> outputs, inputs;
    for (auto [operand, name] : operand_names) {
        if (!(snippet.writes & operand))
            continue;
        std::string number = std::to_string(outputs.size());
        replace_all(text, name, "%" + number);
        outputs.push_back({snippet.reads & operand ? "=r" : "=&r", variable(operand)});
        if (snippet.reads & operand)
            inputs.push_back({number, variable(operand)});
    }
    for (auto [operand, name] : operand_names) {
        if (!(snippet.reads & ~snippet.writes & operand))
            continue;
        std::string number = std::to_string(outputs.size() + inputs.size());
        replace_all(text, name, operand == CFA ? address_operand(number) : "%" + number);
        inputs.push_back({operand == CFA && takes_addresses() ? "p" : "r", variable(operand)});
    }

    std::vector<const char *> clobbers;
    if (snippet.may_trap) {
        clobbers = machine_->trap_clobbers();
        add_wide_registers(clobbers);
    }
    gasm *statement = build_assembly(in_dialect(text), outputs, inputs, clobbers);
    /* gcc names the file in a comment before each asm statement, and escapes nothing there. */
    const char *file = LOCATION_FILE(location);
    gimple_set_location(statement, file && strpbrk(file, "\"\\\n") ? UNKNOWN_LOCATION : location);
    return statement;
}

} // namespace iflame
