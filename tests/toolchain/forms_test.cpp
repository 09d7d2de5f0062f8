#include "fixtures/toolchain/forms.h"

#include <gmock/gmock.h>

#include "fixtures/toolchain/form_kernel.h"
#include "support/error.h"
#include "support/text.h"
#include "tests/common/fake_ptxas.h"

namespace gb10 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
using Status = Assembly::Status;

const Target kGb10 = Target::parse("sm_121a");

const Form& form(const std::string& name) {
  return forms().at(std::ranges::find(forms(), name, &Form::name) - forms().begin());
}

std::string allowedTargets(const std::string& name) {
  std::vector<std::string> names;
  for (const Target target : matrixTargets()) {
    if (form(name).isAllowedOn(target)) names.push_back(target.name().substr(3));
  }
  return join(names, " ");
}

std::vector<std::string> namesFound(std::string_view query) {
  std::vector<std::string> names;
  for (const Form& found : findForms(query)) names.push_back(found.name);
  return names;
}

/// Keeps the tests out of the user's cache.
class Assembler : public testing::Test {
 protected:
  Assembler() { setenv("GB10_CTS_CACHE_DIR", sandbox_.path("cache").c_str(), 1); }

  Assembly withFake(const std::string& body) {
    return form("mapa").assemble(Ptxas(writeFakePtxas(sandbox_, body)), kGb10);
  }

  Sandbox sandbox_;
};

TEST(Forms, EachHasATargetThatShowsItToBeWellFormed) {
  EXPECT_GE(forms().size(), 150U);
  for (const Form& each : forms()) {
    EXPECT_TRUE(std::ranges::any_of(matrixTargets(), [&](Target t) { return each.isAllowedOn(t); }))
        << each.name;
  }
}

TEST(Forms, ThoseOutsideTheMatrixAssembleForTheOldestTargetThatTheyName) {
  size_t checked = 0;
  for (const Form& each : allForms()) {
    if (each.isInMatrix) continue;
    ++checked;
    EXPECT_EQ(each.assemble(Ptxas(), each.required.at(0)).summary(), "accepted") << each.name;
    EXPECT_EQ(each.assemble(Ptxas(), {75}).summary(),
              each.isAllowedOn({75}) ? "accepted" : "refused")
        << each.name;
  }
  EXPECT_GT(checked, 0);
}

TEST(Forms, TargetNotesGiveTheRightColumns) {
  EXPECT_EQ(allowedTargets("wgmma.mma_async.f16"), "90a");
  EXPECT_EQ(allowedTargets("tcgen05.alloc"), "100f 100a 103a 110a");
  EXPECT_EQ(allowedTargets("cvt.e2m1x2.f32"), "100f 100a 103a 110a 120f 120a 121f 121a");
  EXPECT_EQ(allowedTargets("mma.sp.mxf4nvf4"), "120a 121a");
  EXPECT_EQ(allowedTargets("cvt.rs.e2m1x4"), "100a 103a");
}

TEST(Forms, AModuleHasTheOldestVersionThatKnowsFormAndTarget) {
  EXPECT_EQ(form("mapa").versionFor(Target{90}).name(), "7.8");
  EXPECT_EQ(form("mapa").versionFor(Target::parse("90a")).name(), "8.0");
  EXPECT_EQ(form("mapa").versionFor(Target::parse("100f")).name(), "8.8");
  EXPECT_EQ(form("st.bulk.size32").versionFor(kGb10).name(), "9.0");
}

TEST(Forms, AreFoundAsPeopleTypeThem) {
  EXPECT_THAT(namesFound("setmaxnreg"), ElementsAre("setmaxnreg.dec", "setmaxnreg.inc"));
  EXPECT_THAT(namesFound(" TCGEN05.LD "), ElementsAre("tcgen05.ld", "tcgen05.ld.red"));
  EXPECT_THAT(namesFound("cvt.rn.satfinite.e2m1x2.f32"), ElementsAre("cvt.e2m1x2.f32"));
  EXPECT_THAT(namesFound("sp .kind::mxf4nvf4"), ElementsAre("mma.sp.mxf4nvf4"));
  EXPECT_THAT(namesFound("..."), ElementsAre());
}

TEST(Forms, AMistakeInTheTableIsNamed) {
  const Sandbox sandbox;
  const auto read = [&](const std::string& groups) {
    sandbox.write("a.json", R"({"format": 1, "isa": "9.1", "groups": [)" + groups + "]}");
    readForms(sandbox.path(""));
  };
  const auto group = [](const std::string& target) {
    return R"({"section": "1", "version": "8.0", "forms": {"x": "ret;"}, "requires": [")" + target +
           "\"]}";
  };
  EXPECT_THAT([&] { read(group("sm_9z")); }, ThrowsMessage<InputError>(HasSubstr("requires[0]")));
  EXPECT_THAT([&] { read(group("sm_90") + ',' + group("sm_90")); },
              ThrowsMessage<InputError>(HasSubstr("the name is taken")));
}

TEST(FormKernel, DeclaresLoadsAndStoresEachRegister) {
  const std::string ptx = kernelAround(".maxnreg 64; op {%r8..10}, %cluster_ctarank, %rd1;");
  EXPECT_THAT(ptx, HasSubstr(")\n.maxnreg 64\n{"));
  EXPECT_THAT(ptx, HasSubstr("op {%r8, %r9, %r10}, %cluster_ctarank, %rd1;"));
  EXPECT_THAT(ptx, HasSubstr(".reg .b32 %r9;\n  ld.global.b32 %r9,"));
  EXPECT_THAT(ptx, HasSubstr("st.global.b64 [%slots+48], %rd1;"));
  EXPECT_THROW(kernelAround("op %r3..1;"), InputError);
}

TEST_F(Assembler, TellsTheFourAnswersApart) {
  const Ptxas ptxas;
  EXPECT_EQ(form("cp.async.bulk.to_cta").assemble(ptxas, kGb10).summary(), "accepted");
  EXPECT_EQ(form("mma.sp.f16").assemble(ptxas, kGb10).summary(), "advisory");

  const Assembly multicast = form("cp.async.bulk.multicast").assemble(ptxas, kGb10);
  EXPECT_EQ(multicast.summary(), "syscall");
  EXPECT_EQ(multicast.cubinTarget, kGb10);
  EXPECT_THAT(multicast.syscalls, ElementsAre("__cuda_syscall_cp_async_bulk_multicast"));
  EXPECT_THAT(multicast.message, HasSubstr("Advisory"));

  const Assembly wgmma = form("wgmma.fence").assemble(ptxas, kGb10);
  EXPECT_EQ(wgmma.status, Status::kRefused);
  EXPECT_THAT(wgmma.message, testing::StartsWith("Instruction 'wgmma.fence' not supported on"));
  EXPECT_THAT(wgmma.message, Not(HasSubstr("form.ptx")));
}

TEST_F(Assembler, AdvisesWhereTheIsaDoes) {
  const Ptxas ptxas;
  const Form& multicast = form("cp.async.bulk.tensor.multicast");
  for (const Target target : matrixTargets()) {
    EXPECT_EQ(!multicast.assemble(ptxas, target).message.empty(),
              multicast.isAdvisedAgainstOn(target))
        << target.name();
  }
}

TEST_F(Assembler, AnErrorThatIsNotAboutTheTargetIsNoRefusal) {
  const Ptxas ptxas;
  const auto statusOf = [&](const std::string& statements, PtxVersion version) {
    return Form{.statements = statements, .version = version}.assemble(ptxas, Target{90}).status;
  };
  EXPECT_EQ(statusOf("add.s32 %r0, %r1, %r2;", {7, 8}), Status::kAccepted);
  EXPECT_EQ(statusOf("add.s32 %r0, %r1;", {7, 8}), Status::kBroken);
  EXPECT_EQ(statusOf("elect.sync %r0|%p0, 1;", {7, 8}), Status::kBroken);
  EXPECT_EQ(statusOf("add.s32 %r0, %r1, %r2;", {42, 0}), Status::kUnknown);
  EXPECT_GE(ptxas.newestVersion(), (PtxVersion{9, 0}));
}

TEST_F(Assembler, ACrashIsBrokenAndIsNotKept) {
  const std::string marker = sandbox_.path("ran");
  const Ptxas flaky(writeFakePtxas(
      sandbox_, "[ -e " + marker + " ] || { : >" + marker + "; kill -SEGV $$; }\n" + kTooOld));
  const Assembly first = form("mapa").assemble(flaky, kGb10);
  EXPECT_EQ(first.status, Status::kBroken);
  EXPECT_THAT(first.message, HasSubstr("signal 11"));
  EXPECT_EQ(form("mapa").assemble(flaky, kGb10).status, Status::kUnknown);
}

// A search would otherwise shrink the program, and wait for the deadline at each try.
TEST_F(Assembler, AHangIsToldThroughTheCacheToo) {
  const Ptxas hanging(writeFakePtxas(sandbox_, "exec sleep 600"));
  const Compilation made = hanging.buildOnce("", kGb10, "-O3");
  EXPECT_FALSE(made.succeeded);
  EXPECT_TRUE(made.timedOut) << made.log;
}

TEST_F(Assembler, SuccessWithoutACubinIsBroken) {
  EXPECT_EQ(withFake("exit 0").status, Status::kBroken);
  EXPECT_EQ(withFake("echo junk >\"$5\"").status, Status::kBroken);
}

}  // namespace
}  // namespace gb10
