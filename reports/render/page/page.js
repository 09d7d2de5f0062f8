// Draws the page. reports/render/html.cpp joins the scripts, with this one last.

// First, so that the window's width is measured while there is little to lay out.
drawMaps(mapPixels());
drawNewFinds();
drawAttention();
drawCapabilities();
drawCompilerFaults();
drawKnownFaults();
drawUnsupported();
drawOverview();
setUpCases();
appendAll(byId('environment').querySelector('div'),
    data.environment.filter(([, facts]) => facts.length).map(([name, facts]) =>
      make('div', {}, make('b', {}, name), factList(facts))));
fillSection('words', factList(GLOSSARY));
appendAll(byId('contents'), sections().map((section) =>
  link({at: section.id}, section.querySelector('h2').textContent)));
followAddress();
