#include "wrapper/pass/llvm/assembly.h"

namespace iflame
{

namespace
{

enum { VECTOR_REGISTERS = 32, PREDICATE_REGISTERS = 16 };

/* The pass cannot tell whether each function gets a section of its own. */
std::unique_ptr<Machine> machine_for(const llvm::Module &module, unsigned section_number)
{
    if (is_for_aarch64(module))
        return Machine::aarch64();
    bool for_library =
        module.getPICLevel() != llvm::PICLevel::NotPIC && module.getPIELevel() == llvm::PIELevel::Default;
    return Machine::x86_64({for_library, section_number});
}

} // namespace

Assembler::Assembler(llvm::Function &code, unsigned section_number)
    : code_(code), is_aarch64_(is_for_aarch64(*code.getParent())),
      machine_(machine_for(*code.getParent(), section_number))
{
    for (Operand operand : {BLOCK, SAVED})
        variables_[operand] = BuilderAtStart(code).add_variable(llvm::Type::getInt64Ty(code.getContext()));
}

/* Neither way needs a frame pointer. */
llvm::Value *Assembler::frame_address(llvm::IRBuilder<> &builder) const
{
    llvm::Type *pointer = byte_pointer_type(builder.getContext());
    if (is_aarch64_)
        return builder.CreateIntrinsic(llvm::Intrinsic::sponentry, {pointer}, {});
    return builder.CreateConstGEP1_32(
        builder.getInt8Ty(), builder.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress, {pointer}, {}),
        sizeof(uint64_t));
}

std::string Assembler::clobbers(const Snippet &snippet) const
{
    std::string list = is_aarch64_ ? "" : ",~{flags}";
    if (!snippet.may_trap)
        return list;
    for (std::string name : machine_->trap_clobbers())
        list += ",~{" + (name == "x30" ? "lr" : name) + "}";
    /* The runtime keeps only the first 128 bits of each vector register. */
    if (code_.getFnAttribute("target-features").getValueAsString().contains("+sve"))
        for (int i = 0; i < VECTOR_REGISTERS; i++)
            list += ",~{z" + std::to_string(i) +
                    (i < PREDICATE_REGISTERS ? "},~{p" + std::to_string(i) : "") + "}";
    return list;
}

llvm::Value *Assembler::add(llvm::IRBuilder<> &builder, const Snippet &snippet, llvm::Value *number)
{
    InlineAssembly assembly(snippet, '$', {is_aarch64_ ? "r" : "*m", "$", ""});
    std::string constraints;
    std::vector<llvm::Value *> inputs;
    std::vector<llvm::Type *> input_types;
    for (const Constraint &output : assembly.outputs)
        constraints += "," + output.text;
    for (auto &[constraint, operand] : assembly.inputs) {
        constraints += "," + constraint;
        inputs.push_back(operand == CFA ? frame_address(builder)
                         : operand == NUMBER
                             ? number
                             : builder.CreateLoad(builder.getInt64Ty(), variables_.at(operand)));
        input_types.push_back(inputs.back()->getType());
    }
    std::vector<llvm::Type *> output_types(assembly.outputs.size(), builder.getInt64Ty());
    llvm::Type *result = output_types.empty() ? builder.getVoidTy()
                         : output_types.size() == 1
                             ? output_types[0]
                             : llvm::StructType::get(builder.getContext(), output_types);
    llvm::CallInst *call = builder.CreateCall(
        llvm::InlineAsm::get(llvm::FunctionType::get(result, input_types, false), assembly.text,
                             constraints.substr(1) + clobbers(snippet), true),
        inputs);
    call->setOnlyAccessesInaccessibleMemory();
    call->setDoesNotThrow();
    /* When older versions duplicate machine code, they forget that an input and an output share a register.
     */
    if (LLVM_VERSION_MAJOR < 19 && snippet.reads & snippet.writes)
        call->setConvergent();
    if (snippet.reads & CFA && !is_aarch64_)
        call->addParamAttr(
            call->arg_size() - 1,
            llvm::Attribute::get(builder.getContext(), llvm::Attribute::ElementType, builder.getInt8Ty()));

    for (unsigned i = 0; i < assembly.outputs.size(); i++) {
        Operand operand = assembly.outputs[i].operand;
        llvm::Value *value = result->isStructTy() ? builder.CreateExtractValue(call, i) : call;
        if (variables_.count(operand))
            builder.CreateStore(value, variables_[operand]);
        else if (operand == NUMBER)
            number = value;
    }
    return number;
}

void Assembler::finish()
{
    llvm::DominatorTree dominators(code_);
    llvm::PromoteMemToReg({variables_[BLOCK], variables_[SAVED]}, dominators);
}

} // namespace iflame
