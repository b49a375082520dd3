name: wholoads
description: Says what will fail to load or link once a Java web application is deployed, and what cures it.
inputs:
  path:
    description: What to check, such as a WAR or a project that has been built.
    default: .
  java:
    description: The Java release of the server.
  tomcat:
    description: The Tomcat of the server, such as 10.1.
  fail-on:
    description: The mildest severity that fails the step. One of error, warning, note and never.
    default: error
  arguments:
    description: More arguments for `wholoads check`, one on each line.
  reports:
    description: The folder for the reports in JSON, SARIF, JUnit XML and HTML.
    default: wholoads-reports
  executable:
    description: A wholoads binary, to use in place of the one from the action's own release.
  token:
    description: The token with which the release is downloaded.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - id: install
      if: inputs.executable == ''
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/.github/action/install"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ inputs.token }}
    - shell: bash
      run: sh "$GITHUB_ACTION_PATH/.github/action/check"
      env:
        INPUT_EXECUTABLE: ${{ inputs.executable || steps.install.outputs.executable }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_JAVA: ${{ inputs.java }}
        INPUT_TOMCAT: ${{ inputs.tomcat }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_REPORTS: ${{ inputs.reports }}
