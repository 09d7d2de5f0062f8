#include "tools/bundle/user_library.h"

#include <fmt/core.h>

#include "reports/render/escape.h"
#include "support/error.h"
#include "support/redaction.h"

namespace gb10 {

void requireLibraryOfRun(const Report& report, const BundleRequest& request) {
  const RunSettings& run = report.settings;
  if (run.ssmLibrary.empty()) {
    if (request.ssmLibrary.empty() && request.ssmSymbol.empty()) return;
    throw InputError("--ssm-library: the report's run tested no library");
  }
  if (request.ssmLibrary.empty() || request.ssmSymbol != run.ssmSymbol) {
    throw InputError(fmt::format(
        "this run tested the user's own library. Give --ssm-library {} --ssm-symbol {} if that "
        "file may go into the bundle",
        oneLine(run.ssmLibrary, 200), oneLine(run.ssmSymbol, 200)));
  }
  if (digestOfFile(request.ssmLibrary) != factOf(report.environment, "inputs", "ssm_library")) {
    throw InputError("--ssm-library: this is not the file that the run tested. Run the case again");
  }
  if (holdsPrivateText(asText(MappedFile(request.ssmLibrary).bytes()))) {
    throw InputError(
        "--ssm-library: the file holds your home folder or a secret, as debug information or a "
        "string can, and a bundle is public. Build it without, and run the case again");
  }
}

void addLibrary(const BundleRequest& request, const Path& folder) {
  if (request.ssmLibrary.empty()) return;
  writeFileAtomically(folder / Path(request.ssmLibrary).filename(), readFile(request.ssmLibrary),
                      Durability::kUnsynced);
}

}  // namespace gb10
