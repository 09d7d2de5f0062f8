#include "support/parallel.h"
#include "support/terminal.h"
#include "tools/cli/command.h"
#include "tools/doctor/examination.h"
#include "tools/doctor/inquiry.h"
#include "tools/messages/kernel_log.h"

namespace gb10 {
namespace {

class Doctor : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.flag("--json", json_, "Print JSON");
    arguments.seconds("--timeout", timeoutSeconds_, "How long to wait for the driver");
    arguments.footer(
        "Exit status: 0 if the GPU started and no problem was found; 1 for a problem; 3 if none\n"
        "was found, but there is no GPU or a tool did not answer.");
  }

  Exit run() override {
    const Examination examination = examine();
    const std::vector<DoctorFinding> findings = findMismatches(examination);
    printTo(stdout, "{}", (json_ ? doctorJson : doctorText)(examination, findings));
    const std::string verdict = verdictOf(examination, findings);
    return verdict == "ok" ? Exit::kPass : verdict == "problems" ? Exit::kFail : Exit::kIncomplete;
  }

 private:
  Examination examine() const {
    constexpr Seconds kToolTimeout{20};
    Examination found{checkDriver(Seconds(timeoutSeconds_)), findPythonEnvironment(kToolTimeout)};
    found.compilers = findCompilers(found.python);
    parallelFor(found.compilers.size(), [&](size_t index) {
      askCompiler(found.compilers[index], found.judgedSm(), kToolTimeout);
    });
    // Last, since the attempt to start the GPU may have added to it.
    found.thisBoot = readThisBoot();
    found.lastBoot = readEarlierBoot("-1");
    return found;
  }

  bool json_ = false;
  double timeoutSeconds_ = 30;
};

class DoctorInquiry : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("--nvrtc", nvrtc_, "FILE", "Ask this NVRTC, and not the driver");
  }

  Exit run() override {
    dieWithParent();
    nvrtc_.empty() ? answerDriverCheck() : answerForNvrtc(nvrtc_);
    endInquiry();
  }

 private:
  std::string nvrtc_;
};

const bool kAdded =
    addCommand<Doctor>("doctor",
                       "Show the driver, the compilers and the kernel's log, and what is wrong") &&
    addCommand<DoctorInquiry>(kInquiryCommand, "");

}  // namespace
}  // namespace gb10
