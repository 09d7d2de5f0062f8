#include "tools/bundle/capture/conv_call.h"

#include <fmt/core.h>

#include "reports/render/escape.h"

namespace gb10 {
namespace {

std::string structArguments(const gb10cts_ssm_conv_args& args, Script& script) {
  script.add(
      fmt::format("// A gb10cts_ssm_conv_args: type {}, d_conv {}, d_inner {}, n_tokens {}, n_seqs "
                  "{}, flags {}",
                  args.type, args.d_conv, args.d_inner, args.n_tokens, args.n_seqs, args.flags));
  return script.data({reinterpret_cast<const uint8_t*>(&args), sizeof args}, "argument") +
         ".bytes.data()";
}

std::string f32Arguments(const gb10cts_ssm_conv_args& args, Script& script) {
  const auto address = [&](const void* pointer) {
    return script.address(reinterpret_cast<CUdeviceptr>(pointer));
  };
  return fmt::format(
      "{}, {}, {}, /*sizes*/ {}, {}, {}, {}, /*strides*/ {}, {}, {}, {}, {}, /*SiLU*/ {}",
      address(args.src), address(args.weights), address(args.dst), args.d_conv, args.d_inner,
      args.n_tokens, args.n_seqs, args.src_token_stride, args.src_seq_stride,
      args.weights_inner_stride, args.dst_token_stride, args.dst_seq_stride, args.apply_silu);
}

}  // namespace

std::string convStatement(const UserConvCall& call, Script& script) {
  std::string parameters =
      call.takesStruct ? "const void*" : "CUdeviceptr, CUdeviceptr, CUdeviceptr";
  for (int number = 0; number < (call.takesStruct ? 0 : 10); ++number) parameters += ", uint32_t";
  const std::string name = script.newName("conv");
  script.add(fmt::format("const auto {} = libraryFunction<{}, CUstream>({}, {});", name, parameters,
                         cppString("./" + call.fileName), cppString(call.symbol)));
  return fmt::format(
      "CHECK({}({}, nullptr));", name,
      call.takesStruct ? structArguments(call.args, script) : f32Arguments(call.args, script));
}

}  // namespace gb10
