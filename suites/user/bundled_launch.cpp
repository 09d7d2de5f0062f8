#include "suites/user/bundled_launch.h"

#include <fmt/core.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/capture_layout.h"
#include "suites/user/blame/helper_kernels.h"
#include "suites/user/blame/ptx_source.h"
#include "support/text.h"

namespace gb10 {
namespace {

using blame::Conditions;

constexpr const char* kHelperImage = "images/fill-shared.cubin";

std::string attachCode(Case& test, const Conditions& conditions, const std::string& name,
                       const Image& own, const std::string& symbol) {
  if (!conditions.code) return capture::fileOfImage(own.info.sha256, own.cubin.has_value());
  const blame::Variant& code = *conditions.code;
  const std::string file = fmt::format("{}/{}.cubin", capture::kImages, name);
  Capture(test).attach(file, asText(code.cubin));
  if (!code.ptx.empty()) attachPtx(test, code.ptx, symbol, code.options, file);
  return file;
}

std::string describeControl(const Conditions& wrong, const Conditions& control) {
  if (control.sms) return "runs the kernel on another group of SMs";
  if (!control.code) return "clears shared memory, instead of poisoning it";
  if (control.code->ptx.empty()) return "runs the kernel as it is compiled with -G";
  return wrong.code && wrong.code->ptx != control.code->ptx
             ? "runs the kernel's PTX without the lines that were added to `source/wrong/`"
             : "runs the same PTX as ptxas -O0 assembles it";
}

}  // namespace

void attachPtx(Case& test, const std::string& ptx, const std::string& kernel,
               const std::string& options, const std::string& imageFile) {
  const std::string folder =
      fmt::format("{}/{}/", capture::kSources, Path(imageFile).stem().string());
  std::vector<std::string> words;
  for (const std::string& option : split(options, ' ')) words.push_back(shellQuoted(option));
  Capture(test).attach(folder + "kernel.ptx", blame::PtxSource(ptx, kernel).text());
  Capture(test).attach(
      folder + "compile-ptx.sh",
      fmt::format(
          "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\nptxas -arch={} {} kernel.ptx -o ../../{}\n",
          test.target().name(), join(words, " "), imageFile));
}

BundledKernel::BundledKernel(Case& test, Script& script, const Image& image,
                             const std::string& symbol, const blame::Finding& finding)
    : script_(script), comesAndGoes_(finding.blame.suspect == Suspect::kNotRepeatable) {
  const Conditions& wrong = finding.wrong;
  const Conditions& control = finding.control.value_or(wrong);
  if (finding.control) script.mark(capture::kControl, describeControl(wrong, control));
  const auto either = [](const std::string& usual, const std::string& ofControl) {
    return usual == ofControl ? usual : fmt::format("isControl ? {} : {}", ofControl, usual);
  };
  const auto streamOf = [](const Conditions& conditions) {
    const std::optional<SmGroup>& sms = conditions.sms;
    return sms ? fmt::format("streamOnGroup({}, {})", sms->leastSize, sms->index) : "nullptr";
  };
  sharedWord_ =
      either(fmt::format("{:#x}", wrong.sharedWord), fmt::format("{:#x}", control.sharedWord));
  stream_ = either(streamOf(wrong), streamOf(control));
  Capture(test).attach(kHelperImage, asText(blame::helperImage(test.target())));
  const std::string usual = '"' + attachCode(test, wrong, "wrong", image, symbol) + '"';
  script.enter(Stage::kLoad);
  module_ = script.loadModule(
      finding.control
          ? either(usual, '"' + attachCode(test, control, "control", image, symbol) + '"')
          : usual);
  script.enter(Stage::kFunction);
  kernel_ = script.findKernel(module_, symbol);
}

void BundledKernel::launch(const LaunchShape& shape,
                           const std::vector<std::string>& arguments) const {
  script_.enter(Stage::kConfigure);
  if (shape.sharedBytes > 0) {
    script_.setAttribute(kernel_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                         static_cast<int>(shape.sharedBytes));
  }
  if (shape.nonPortableCluster)
    script_.setAttribute(kernel_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  script_.addCall(fmt::format("fillSharedMemory(\"{}\", {});", kHelperImage, sharedWord_));
  script_.enter(Stage::kLaunch);
  script_.launch(kernel_, *LaunchConfig(shape).get(), stream_, arguments);
  script_.enter(Stage::kSync);
  script_.synchronize();
}

void BundledKernel::runAndCheck(const std::function<void()>& write) const {
  if (comesAndGoes_) script_.add("for (int turn = 0; turn < 50 && !sawWrongOutput; ++turn) {");
  write();
  if (comesAndGoes_) script_.add("}");
}

}  // namespace gb10
