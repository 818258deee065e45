# Publishing the release v1.2.3 moves the tag v1 to it, once the tests have passed there.
name: Release
on:
  release: {types: [released]}
permissions: {}
concurrency: release
jobs:
  test:
    permissions: {contents: read}
    uses: ./.github/workflows/test.yml

  move-major-tag:
    needs: test
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: true} # zizmor: ignore[artipacked] the push needs them
      - run: .github/move-major-tag "$TAG"
        env:
          TAG: ${{ github.event.release.tag_name }}
