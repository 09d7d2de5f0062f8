// What ci/first-run meets before the suite runs: apt, the compiler's warnings and the toolkit.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fixtures/toolchain/toolkit.h"
#include "support/text.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::Not;

class FirstRun : public testing::Test {
 protected:
  FirstRun() {
    box.options.environment["PATH"] =
        box.path("mocks").string() + ':' + *environmentVariable("PATH");
    for (const char* const name : {"CUDA_PATH", "GB10_CTS_WERROR", "GB10_CTS_FORTIFY"})
      box.options.environment[name].reset();
    writeProgram("mocks/sudo", "exec \"$@\"");
    writeProgram("mocks/dpkg-query", "exit 1");
    writeProgram("mocks/apt-get", "exit 0");
  }

  void writeProgram(const std::string& name, const std::string& body) const {
    permissions(box.write(name, "#!/bin/sh\n" + body + '\n'), std::filesystem::perms::owner_all);
  }

  /// Gives the folder of its headers.
  Path makeCondaEnvironment(const std::string& target) {
    box.write("conda/include/zlib.h", "");
    writeProgram("conda/bin/nvcc", "");
    const std::string folder = "conda/targets/" + target;
    writeProgram(folder + "/bin/nvcc", "");
    box.write(folder + "/lib/stubs/libcuda.so", "");
    box.write(folder + "/include/nvrtc.h", "");
    box.options.environment["CUDA_HOME"] = box.path("conda");
    return box.write(folder + "/include/cuda.h", "#define CUDA_VERSION 13020\n").parent_path();
  }

  /// Configures a project of one file of cmake/ between these lines, and gives what it printed.
  std::string configure(const std::string& before, const std::string& file,
                        const std::string& after) const {
    box.write(
        "project/CMakeLists.txt",
        fmt::format(
            "cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\n{}\ninclude(\"{}\")\n{}\n",
            before, (sourceFolder() / "cmake" / file).string(), after));
    const ProcessResult result =
        box.run({"cmake", "--fresh", "-G", "Ninja", "-S", "project", "-B", "out"});
    EXPECT_EQ(result.status.code, 0) << result.errors;
    return result.errors;
  }

  Sandbox box;
};

TEST_F(FirstRun, GoesOnPastABadAptSourceButNotPastAMissingPackage) {
  const std::vector<std::string> install = {sourceFolder() / "ci/install-packages", "one", "two"};
  writeProgram("mocks/apt-get", "[ $1 = update ] && exit 100; echo \"$@\" >installed");
  EXPECT_EQ(box.run(install).status.code, 0);
  EXPECT_THAT(box.read("installed"), HasSubstr("one two"));

  writeProgram("mocks/apt-get", "exit 100");
  const ProcessResult failed = box.run(install);
  EXPECT_EQ(failed.status.code, 3);
  EXPECT_THAT(failed.errors, HasSubstr("could not install one two"));
}

TEST_F(FirstRun, WarningsAreErrorsOnlyOnRequest) {
  const auto flags = [&] {
    configure("", "Options.cmake",
              "file(GENERATE OUTPUT flags CONTENT "
              "\"$<TARGET_PROPERTY:gb10_options,INTERFACE_COMPILE_OPTIONS>\")");
    return box.read("out/flags");
  };
  EXPECT_THAT(flags(), testing::AllOf(HasSubstr("-Wall"), Not(HasSubstr("-Werror"))));
  box.options.environment["GB10_CTS_WERROR"] = box.options.environment["GB10_CTS_FORTIFY"] = "ON";
  EXPECT_THAT(flags(), testing::AllOf(HasSubstr("-Werror"), HasSubstr("-D_FORTIFY_SOURCE=3")));
}

TEST_F(FirstRun, TheScriptsSettingsReachABuildFolderThatIsAlreadyConfigured) {
  makeCondaEnvironment("sbsa-linux");
  writeProgram("mocks/cmake", "echo \"$@\"");
  box.options.environment["GB10_CTS_WERROR"] = "ON";
  box.options.environment["GB10_CTS_VECTORS_DIR"] = "/my vectors";
  EXPECT_THAT(box.run({sourceFolder() / "ci/build"}).output,
              testing::AllOf(HasSubstr("-DGB10_CTS_WERROR=ON"),
                             HasSubstr("-DGB10_CTS_VECTORS_DIR=/my vectors"),
                             Not(HasSubstr("GB10_CTS_FORTIFY"))));
}

TEST_F(FirstRun, TheScriptTakesACondaEnvironmentOnlyIfItHasTheHeaders) {
  writeProgram("mocks/cmake", "echo \"cmake with $CUDA_HOME\"");
  const Path headers = makeCondaEnvironment("sbsa-linux");
  const ProcessResult result = box.run({sourceFolder() / "ci/build"});
  EXPECT_EQ(result.status.code, 0) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("cmake with " + box.path("conda").string()));
  remove(headers / "nvrtc.h");
  EXPECT_EQ(box.run({sourceFolder() / "ci/build"}).status.code, 3);
}

TEST_F(FirstRun, TheBuildTakesCondasHeadersAndItsNvcc) {
  for (const auto& [processor, target] :
       {std::pair<std::string, std::string>{"aarch64", "sbsa-linux"}, {"x86_64", "x86_64-linux"}}) {
    const Path headers = makeCondaEnvironment(target);
    EXPECT_EQ(configure("set(CMAKE_SYSTEM_PROCESSOR " + processor + ')', "Toolkit.cmake",
                        "message(\"${GB10_CTS_CUDA_INCLUDE_DIR} ${GB10_CTS_NVCC}\")"),
              fmt::format("{} {}\n", headers.string(), box.path("conda/bin/nvcc").string()));
  }
}

TEST_F(FirstRun, TheProgramsFindCondasFiles) {
  makeCondaEnvironment("sbsa-linux");
  makeCondaEnvironment("x86_64-linux");
  const std::optional<std::string> earlier = environmentVariable("CUDA_HOME");
  setenv("CUDA_HOME", box.path("conda").c_str(), 1);
  const Path include = findInToolkit("include");
  const Path stub = findInToolkit("lib64/stubs/libcuda.so");
  const Path nvcc = findToolkitProgram("nvcc");
  setenv("CUDA_HOME", earlier.value_or("").c_str(), 1);
  EXPECT_EQ(include.parent_path().parent_path(), box.path("conda/targets"));
  EXPECT_EQ(stub, include.parent_path() / "lib/stubs/libcuda.so");
  EXPECT_EQ(nvcc, box.path("conda/bin/nvcc"));
}

}  // namespace
}  // namespace gb10
