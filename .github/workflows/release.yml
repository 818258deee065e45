# scripts/release pushes the tag. This publishes the image of that code, and the release's page.
name: Release
on:
  push: {tags: ["v[0-9]+.[0-9]+.[0-9]+"]}
permissions: {}
jobs:
  test:
    permissions: {contents: read}
    uses: ./.github/workflows/test.yml

  image:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    permissions: {contents: read, packages: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        env:
          TOKEN: ${{ github.token }}
      - run: .github/publish-image

  page:
    needs: test
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
