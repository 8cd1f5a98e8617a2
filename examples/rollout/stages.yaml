# The times are short for the demo. In production, give verify and the bake some minutes.
stages:
  - name: regions
    targets: [module.region]
    rollout: { order: [canary], bake: 5s }
    verify:
      - http: http://${module.region[each.key].azurerm_container_group.this.fqdn}/
        timeout: 10s
        interval: 1s
