# The manifest of examples/databricks. Save yours as stages.yaml beside your .tf files,
# or name it with --manifest. The file is optional: azstage infers the order that it can see,
# and a manifest adds what it cannot, such as the gate below. Every key: docs/manifest.md.
version: 1

# No plan may delete or replace a match, unless --allow-delete names it:
#
# protect: [azurerm_databricks_workspace.this]

stages:
  # A target is a Terraform address, or a pattern with *. Its dependencies come along.
  - name: network
    targets:
      - azurerm_virtual_network.this
      - azurerm_subnet.*
      - azurerm_network_security_group.*
      - azurerm_subnet_network_security_group_association.*
      - azurerm_private_dns_zone*

  # A stage needs the one above it, unless `needs` says otherwise.
  - name: workspace
    targets: [azurerm_databricks_workspace.this]

  # The workspace takes one write at a time, so its endpoints must not overlap.
  - name: private-links
    targets: [azurerm_private_endpoint.*]
    parallelism: 1

    # Hooks are lists of commands, and a command is a list of words; no shell reads them.
    # `finally` takes commands too, and also runs after a failure or an interrupt.
    before: [[echo, Linking, '${azurerm_databricks_workspace.this.name}']]
    after: [[echo, The private links are up]]

  # Everything that this provider manages. It is planned only once its host is known.
  - name: workspace-objects
    needs: [workspace, private-links]
    providers: [databricks]

    # A saved plan cannot show these objects. Let `apply PLANFILE` create them, but not change or delete.
    deferred: create

    # A new workspace answers on and off for a while, so one good answer proves little.
    wait_for:
      - http: ${azurerm_databricks_workspace.this.workspace_url}/login.html
        successes: 3
        timeout: 10m

    # Even then its first writes can fail. This overrides `retry` below.
    retry:
      attempts: 10

  # A rollout changes the instances of a for_each or a count in batches, and stops at the first
  # batch that fails `verify`. This configuration has nothing to roll out; examples/rollout has.
  #
  # - name: regions
  #   targets: [module.region]
  #   rollout:
  #     order: [canary] # these keys first; the others follow, sorted
  #     batch: [1, 25%] # a count or a share of all keys; the last entry repeats
  #     bake: 10m # verify must keep passing this long before the next batch
  #   before: [[./drain.sh, '${each.key}']]
  #   verify:
  #     - http: ${module.region[each.key].azurerm_linux_web_app.this.default_hostname}/health
  #   finally: [[./undrain.sh, '${each.key}']]

# For each target that fails with a transient error. Other errors are never retried.
retry:
  attempts: 6
  delay: 5s # doubles each time
  max_delay: 2m
  budget: 30m

# azstage knows Azure's and Databricks' transient errors. Add your own like this:
#
# errors:
#   - match: our proxy is restarting # a regular expression
#     class: network
#     targets: [databricks_*]

# A stage's hooks do not run in a destroy. These do:
#
# destroy:
#   before: [[./lift-lock.sh]]

# These run when an apply ends, with the path of its JSON report in AZSTAGE_REPORT_FILE.
# To tell a chat, put a script of your own here: [[./notify.sh, deployed]].
on_success: [[echo, Deployed]]
on_failure: [[echo, Not deployed]]
