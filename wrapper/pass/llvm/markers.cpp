#include "wrapper/pass/llvm/markers.h"

namespace iflame
{

namespace
{

/* Its value is the marker's kind, followed by any function. */
constexpr char marker_attribute[] = "iflame-marker";

/* The kinds that are not in `Marker`. */
enum : char { SUM = 'N', CALLER = '(', END_OF_CALLER = ')', SAVE = 'S', RESTORE = 'R' };

llvm::StringRef text_of(const llvm::Instruction &statement)
{
    const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&statement);
    return call ? call->getAttributes().getFnAttr(marker_attribute).getValueAsString() : llvm::StringRef();
}

char kind_of(const llvm::Instruction &statement)
{
    llvm::StringRef text = text_of(statement);
    return text.empty() ? '\0' : text.front();
}

llvm::CallInst *make_marker(llvm::Value *call, const std::string &text)
{
    auto *marker = llvm::cast<llvm::CallInst>(call);
    marker->addFnAttr(llvm::Attribute::get(marker->getContext(), marker_attribute, text));
    marker->setOnlyAccessesInaccessibleMemory();
    return marker;
}

/* LLVM's analysis of loops knows that an annotation returns its operand, but not what a clock returns. */
llvm::CallInst *add_marker_with_result(llvm::IRBuilder<> &builder, char kind)
{
    llvm::Module *module = builder.GetInsertBlock()->getModule();
    llvm::FunctionCallee clock = module->getOrInsertFunction("llvm.readcyclecounter", builder.getInt64Ty());
    llvm::CallInst *marker = make_marker(builder.CreateCall(clock), {kind});
    marker->addFnAttr(llvm::Attribute::get(builder.getContext(), "call-inline-cost", "0"));
    return marker;
}

llvm::CallInst *add_marker(llvm::IRBuilder<> &builder, char kind, const Function *function = nullptr,
                           llvm::Value *operand = nullptr)
{
    llvm::PointerType *string = byte_pointer_type(builder.getContext());
    llvm::Value *nothing = llvm::ConstantPointerNull::get(string);
    std::vector<llvm::Type *> types = {builder.getInt64Ty(), string};
    types.resize(LLVM_VERSION_MAJOR >= 16 ? 2 : 1);
    llvm::Value *call = builder.CreateIntrinsic(
        llvm::Intrinsic::annotation, types,
        {operand ? operand : builder.getInt64(0), nothing, nothing, builder.getInt32(0)});
    return make_marker(call, kind + (function ? function->serialized() : ""));
}

} // namespace

Marker marker_in(const llvm::Instruction &statement)
{
    char kind = kind_of(statement);
    if (kind == SAVE || kind == RESTORE || kind == CALLER || kind == END_OF_CALLER)
        return Marker::none;
    return kind == SUM ? Marker::entry : Marker{kind};
}

bool is_save(const llvm::Instruction &statement)
{
    return kind_of(statement) == SAVE;
}

bool is_restore(const llvm::Instruction &statement)
{
    return kind_of(statement) == RESTORE;
}

bool is_any_marker(const llvm::Instruction &statement)
{
    return kind_of(statement) != '\0';
}

bool opens_frame(const llvm::Instruction &statement)
{
    return marker_in(statement) == Marker::entry || kind_of(statement) == CALLER;
}

bool closes_frame(const llvm::Instruction &statement)
{
    return marker_in(statement) == Marker::exit || kind_of(statement) == SUM ||
           kind_of(statement) == END_OF_CALLER;
}

const Function *function_of_marker(const llvm::Instruction &marker)
{
    return Function::parse(text_of(marker).drop_front().str());
}

llvm::Value *calls_of_entry_marker(const llvm::Instruction &marker)
{
    return kind_of(marker) == SUM ? marker.getOperand(0) : nullptr;
}

void add_sum_marker(llvm::IRBuilder<> &builder, const std::vector<const Function *> &callers,
                    const Function *function, llvm::Value *calls)
{
    for (const Function *caller : callers)
        add_marker(builder, CALLER, caller);
    add_marker(builder, SUM, function, calls);
    for (size_t i = 0; i < callers.size(); i++)
        add_marker(builder, END_OF_CALLER);
}

llvm::Value *add_depth_marker(llvm::IRBuilder<> &builder)
{
    return add_marker_with_result(builder, static_cast<char>(Marker::depth));
}

void add_markers(llvm::Function &code, const Function *function)
{
    BuilderAtStart builder(code);
    add_marker(builder, static_cast<char>(Marker::entry), function);
    for (llvm::BasicBlock &block : code) {
        if (!llvm::isa<llvm::ReturnInst>(block.getTerminator()))
            continue;
        llvm::Instruction *last_call = block.getTerminatingMustTailCall();
        builder.SetInsertPoint(last_call ? last_call : block.getTerminator());
        add_marker(builder, static_cast<char>(Marker::exit), function);
    }
}

/* One restore for the pads of two inlined functions would have two paths. */
void add_restores(llvm::Function &code)
{
    for (llvm::BasicBlock &block : code) {
        if (!block.isLandingPad())
            continue;
        llvm::IRBuilder<> builder(block.getLandingPadInst()->getNextNode());
        add_marker(builder, RESTORE)->addFnAttr(llvm::Attribute::NoMerge);
    }
}

/* A save only reads, so it goes when the optimizer removes its landing pads. */
void add_save(llvm::Function &code)
{
    llvm::CallInst *save = nullptr;
    for (llvm::Instruction &statement : llvm::instructions(code)) {
        if (!is_restore(statement) || !llvm::isa<llvm::Constant>(statement.getOperand(0)))
            continue;
        if (!save) {
            llvm::IRBuilder<> builder(start_of(code));
            save = add_marker_with_result(builder, SAVE);
            save->setOnlyReadsMemory();
        }
        statement.setOperand(0, save);
    }
}

void remove_markers(llvm::Function &code)
{
    for (llvm::Instruction &statement : llvm::make_early_inc_range(llvm::instructions(code))) {
        if (!is_any_marker(statement))
            continue;
        statement.replaceAllUsesWith(llvm::UndefValue::get(statement.getType()));
        statement.eraseFromParent();
    }
}

} // namespace iflame
