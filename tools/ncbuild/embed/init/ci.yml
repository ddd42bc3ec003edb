# Checks every scene, tells reviewers what a pull request changes, and builds and starts the game.
# Set the repository variable NCKIT_DEB_URL to where your team keeps the package that `make deb` makes.
name: Game
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  game:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install nckit
        env:
          NCKIT_DEB_URL: ${{ vars.NCKIT_DEB_URL }}
        run: |
          apt-get update
          apt-get install --yes ca-certificates curl gh git mesa-vulkan-drivers
          curl --fail --location --output /tmp/nckit.deb "$NCKIT_DEB_URL"
          apt-get install --yes /tmp/nckit.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0

      - uses: actions/cache@v4
        with:
          path: .nc/cache
          key: nckit-${{ github.sha }}
          restore-keys: nckit-

      - name: Check
        run: |
          scenec check --strict --diagnostics github
          scenec fmt --check --diagnostics github

      - name: Describe the change
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          PR: ${{ github.event.number }}
        run: |
          prefabdiff impact --base "origin/$GITHUB_BASE_REF" --format markdown --html impact.html >impact.md || [ $? -eq 1 ]
          gh pr comment "$PR" --body-file impact.md

      - name: Build and start
        run: |
          ncbuild build --profile release --diagnostics github -o build/game.ncpak
          ncbuild report build/game.ncpak --html report.html
          ncplay build/game.ncpak --headless --frames 60 --screenshot screenshot.png

      - uses: actions/upload-artifact@v4
        with:
          name: game
          path: |
            build/game.ncpak
            impact.html
            report.html
            screenshot.png
