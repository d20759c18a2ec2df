# Publishing a release such as v1.4.0 moves the tag v1, which users' workflows name, to its commit.
name: Release
on:
  release:
    types: [released]
concurrency: release
jobs:
  move-major-tag:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    env:
      TAG: ${{ github.event.release.tag_name }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - name: The release is a version, and its bundle is current
        run: |
          [[ $TAG =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]] || { echo "Name the tag like v1.4.0"; exit 1; }
          npm ci
          npm run bundle
          git diff --exit-code --stat
      - name: Move the major tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          refs="repos/$GITHUB_REPOSITORY/git/refs"
          major=${TAG%%.*}
          commit=$(git rev-parse HEAD)
          gh api --silent --method PATCH "$refs/tags/$major" -f sha="$commit" -F force=true ||
            gh api --silent "$refs" -f ref="refs/tags/$major" -f sha="$commit"
