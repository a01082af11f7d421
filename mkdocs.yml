site_name: Terra
site_description: Run language models in small worlds, and publish what happened.
nav:
  - index.md
  - Essay: essay.md
  - Running:
      - first-village.md
      - scenarios/world.md
      - experiments.md
      - running.md
      - providers.md
      - study-design.md
      - scenarios/village.md
      - scenarios/town.md
      - scenarios/rooms.md
      - scenarios/questionnaire.md
  - Reading:
      - importing.md
      - maps.md
      - exporting.md
      - reproducing.md
      - searching.md
      - findings.md
      - rubrics.md
      - publishing.md
  - Extending: extending.md
  - Reference:
      - reference/commands.md
      - reference/config.md
      - reference/views.md
      - reference/measures.md
      - reference/town-tools.md
      - bundle.md
      - architecture.md
      - benchmarks.md
exclude_docs: example/
markdown_extensions:
  - admonition
  - toc: {permalink: true}
