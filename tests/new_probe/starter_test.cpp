// `gb10-cts new-probe`.

#include "tests/probe_file/fixture.h"

namespace gb10::probe_file {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Starter : public ProbeFiles {
 protected:
  std::string start(std::vector<std::string> options) {
    options.insert(options.begin(), {"new-probe", "-o", "new/p.json"});
    const ProcessResult made = sandbox.cts(options);
    EXPECT_EQ(made.status.code, 0) << made.errors;
    EXPECT_EQ(schemaErrors(sandbox.path("new/p.json"), "probe.schema.json"), "");
    return sandbox.read("new/p.json");
  }
};

TEST_F(Starter, WritesTheNamesTypesAndLayoutOfAWholeProgramsKernel) {
  sandbox.write("inc/params.h", R"(#include <cuda.h>
struct Empty {};
struct Base : Empty { bool isOn; };
struct Params : Base {
  float4 scale; short steps[3]; CUtensorMap map; const double* __restrict__ in; float2* out;
  union { int a; char b[6]; } either; enum Mode : char {} mode;
};)");
  sandbox.write("k.cu", R"(#include <stdio.h>
#include <params.h>
__global__ void __launch_bounds__(WIDTH) k(const __grid_constant__ Params p, size_t n) { p.out[n].x = *p.in; })");
  const std::string text = start({"k.cu", "--kernel", "k", "-I", "inc", "-D", "WIDTH=64"});
  for (const char* const part :
       {R"("source": "../k.cu")", R"("compiler": "nvcc")", R"("block": 64)",
        R"({"name": "isOn", "type": "bool", "value": 0})", R"("align": 16)",
        R"({"name": "steps", "type": "s16", "value": [0, 0, 0]})",
        R"({"name": "map", "type": "tensor_map")",
        R"({"name": "in", "type": "f64", "count": 1024, "fill": "random"})",
        R"({"name": "n", "type": "u64", "value": 0})"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  // It cannot pass until it is told what is right, and then it needs nothing more.
  EXPECT_THAT(run("new/p.json", {"--offline"}).errors, HasSubstr(R"(an output needs an "expect")"));
  const std::string output = R"("name": "out", "type": "f32")";
  sandbox.write("new/p.json", replaced(text, output, output + R"(, "expect": 0)"));
  const ProcessResult finished = run("new/p.json", {"--offline"});
  EXPECT_EQ(finished.status.code, 0) << finished.errors;
}

TEST_F(Starter, TakesTypesFromASymbolOrFromTriton) {
  const std::string header = ".version 8.7\n.target sm_90\n.address_size 64\n.visible .entry ";
  sandbox.write("k.ptx", header + "_Z1kPKfi(.param .u64 a, .param .u32 b) { ret; }");
  EXPECT_THAT(start({"k.ptx", "--kernel", "k"}),
              AllOf(HasSubstr(R"("type": "f32", "count": 1024, "fill": "random")"),
                    HasSubstr(R"({"name": "arg1", "type": "s32", "value": 0})")));

  std::filesystem::remove(sandbox.path("new/p.json"));
  sandbox.write("t.ptx", header + "t(.param .u64 a, .param .f32 b, .param .u64 hidden) { ret; }");
  sandbox.write("t.json", R"({"shared": 0, "num_warps": 4, "global_scratch_size": 0})");
  sandbox.write("t.ttir", R"(tt.func public @t(%x_ptr: !tt.ptr<bf16> {tt.divisibility = 16 : i32} )"
                          R"(loc("x_ptr"(#loc)), %eps: f32 loc("eps"(#loc))) attributes {})");
  EXPECT_THAT(start({"t.ptx", "--kernel", "t"}),
              AllOf(HasSubstr(R"({"name": "x_ptr", "type": "bf16")"),
                    HasSubstr(R"({"name": "eps", "type": "f32")"), Not(HasSubstr("block"))));
}

TEST_F(Starter, ReplacesNoFileAndListsTheKernelsThatThereAre) {
  write({});
  const std::string before = sandbox.read("p.json");
  EXPECT_EQ(sandbox.cts({"new-probe", "k.cu", "--kernel", "idle", "-o", "p.json"}).status.code, 2);
  EXPECT_EQ(sandbox.read("p.json"), before);
  EXPECT_THAT(sandbox.cts({"new-probe", "k.cu", "--kernel", "other"}).errors,
              HasSubstr("it has idle<int>, k_baseline"));
  EXPECT_FALSE(exists(sandbox.path("probe.json")));
  EXPECT_THAT(start({"k.cu", "--kernel", "idle"}),
              AllOf(HasSubstr(R"({"name": "out", "type": "s32", "count": 1024})"),
                    Not(HasSubstr("compiler"))));
}

}  // namespace
}  // namespace gb10::probe_file
