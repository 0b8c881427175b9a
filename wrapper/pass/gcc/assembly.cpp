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

#if defined(TARGET_AARCH64) || defined(GCC_AARCH64_H)

std::unique_ptr<Machine> current_machine()
{
    return Machine::aarch64();
}

std::string in_dialect(const std::string &text)
{
    return text;
}

AddressForm address_form()
{
    return {"r", "%", ""};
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

std::unique_ptr<Machine> current_machine()
{
    static unsigned sections;
    return Machine::x86_64(
        {flag_pic && !flag_pie, flag_function_sections ? std::optional(sections++) : std::nullopt});
}

std::string in_dialect(const std::string &text)
{
    return ASSEMBLER_DIALECT == ASM_ATT ? text : ".att_syntax noprefix\n" + text + "\n.intel_syntax noprefix";
}

AddressForm address_form()
{
    return ASSEMBLER_DIALECT == ASM_ATT ? AddressForm{"p", "%a", ""} : AddressForm{"r", "(%", ")"};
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
    auto variables = [&](const std::vector<Constraint> &constraints) {
        std::vector<AssemblyOperand> operands;
        operands.reserve(constraints.size());
        for (auto &[constraint, operand] : constraints)
            operands.push_back({constraint, operand == BLOCK   ? block_
                                            : operand == SAVED ? saved_
                                            : value && operand & (NUMBER | CFA)
                                                ? value
                                                : make_ssa_name(ptr_type_node)});
        return operands;
    };
    std::vector<const char *> clobbers;
    if (snippet.may_trap) {
        clobbers = machine_->trap_clobbers();
        add_wide_registers(clobbers);
    }
    InlineAssembly code(snippet, '%', address_form());
    gasm *statement =
        build_assembly(in_dialect(code.text), variables(code.outputs), variables(code.inputs), clobbers);
    /* gcc names the file in a comment before each asm statement, and escapes nothing there. */
    const char *file = LOCATION_FILE(location);
    gimple_set_location(statement, file && strpbrk(file, "\"\\\n") ? UNKNOWN_LOCATION : location);
    return statement;
}

} // namespace iflame
