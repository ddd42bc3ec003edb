# GitHub Actions: eight jobs cook into a shared cache, and one links the pack.
# Set the variables NCKIT_IMAGE (a container image with nckit and libcurl4) and NCKIT_CACHE_URL, and the secret
# NC_CACHE_TOKEN.
name: Build in shards
on:
  push:
    branches: [main]

env:
  CACHE: ${{ vars.NCKIT_CACHE_URL }}
  NC_CACHE_TOKEN: ${{ secrets.NC_CACHE_TOKEN }}

jobs:
  cook:
    runs-on: ubuntu-latest
    container: ${{ vars.NCKIT_IMAGE }}
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3, 4, 5, 6, 7]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - run: ncbuild build --profile release --cache "$CACHE" --shard "$SHARD/8"

  link:
    # After failed shards too: this job cooks what they left, and reports every error in one place.
    needs: cook
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: ${{ vars.NCKIT_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - run: ncbuild build --profile release --cache "$CACHE" --diagnostics github
      - uses: actions/upload-artifact@v4
        with:
          name: pack
          path: build/*.ncpak
