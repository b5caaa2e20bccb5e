# Copy this to .github/workflows/trees.yml. Your trees and their scenarios are in the folder trees.
name: Trees
on: pull_request
permissions: {contents: read, pull-requests: write}
jobs:
  trees:
    runs-on: ubuntu-latest
    defaults: {run: {shell: bash}}
    env:
      BT_URL: ${{ vars.BT_URL }} # the address of bt-linux-amd64.tar.gz
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - name: Install bt
        run: |
          curl -fsSL "$BT_URL" | tar -xz -C "$RUNNER_TEMP" bt
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
      - name: Check
        run: bt check trees --format github
      - name: Test
        run: bt test trees --format github --junit report.xml
      - name: Say what the edit changes
        if: ${{ !cancelled() }}
        # A difference (1) may be meant, and no answer (4) is said in the report, so neither fails the job.
        run: |
          code=0
          bt diff "$BASE...HEAD" --format markdown -- trees > diff.md || code=$?
          cat diff.md >> "$GITHUB_STEP_SUMMARY"
          [[ $code == [014] ]]
      - name: Comment on the pull request
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh pr comment ${{ github.event.number }} --body-file diff.md --edit-last --create-if-none
