// An AKS cluster and objects inside it in one configuration, with the real azurerm and kubernetes providers.
import type { ExecutionContext } from 'ava';
import { APPLY, unwrapped } from '../fixtures/steps.js';
import { ApiServer } from '../support/azure/kubernetes.js';
import * as hcl from '../support/hcl.js';
import { project, type Project } from '../support/project.js';
import test from '../support/serial.js';

const main = `${hcl.providers('kubernetes')}
  variable "release" { default = "1" }

  resource "azurerm_kubernetes_cluster" "this" {
    name                = "aks"
    resource_group_name = "rg"
    location            = "westeurope"
    dns_prefix          = "shop"
    tags                = { release = var.release }
    default_node_pool {
      name       = "system"
      node_count = 1
      vm_size    = "Standard_D2s_v5"
    }
    identity { type = "SystemAssigned" }
  }

  provider "kubernetes" {
    host  = azurerm_kubernetes_cluster.this.kube_config[0].host
    token = azurerm_kubernetes_cluster.this.kube_config[0].password
  }

  data "kubernetes_server_version" "this" {}

  resource "kubernetes_namespace_v1" "shop" {
    metadata { name = "shop" }
  }

  resource "kubernetes_config_map_v1" "settings" {
    metadata {
      name      = "settings"
      namespace = kubernetes_namespace_v1.shop.id
    }
    data = { release = var.release, server = data.kubernetes_server_version.this.version }
  }`;

const SETTINGS = 'namespaces/shop/configmaps/settings';
const FIRST_DEPLOY = ['create cluster', 'POST namespaces', 'POST namespaces/shop/configmaps'];

async function cluster(t: ExecutionContext) {
  const api = await ApiServer.start();
  t.teardown(api.stop);
  // Without a host the provider would call port 80 of this machine. This file sends those calls to the test's server.
  const files = { 'main.tf': main, kubeconfig: api.kubeconfig('of-another-cluster') };
  const p = await project(t, { files, azure: { faults: [api.cluster] } });
  p.env.KUBE_CONFIG_PATH = p.path('kubeconfig');
  /** Runs azstage, and gives the writes that it made. */
  async function writesOf(...args: string[]) {
    const { exitCode, all } = await p.azstage(...args);
    t.is(exitCode, 0, all);
    t.false(api.unauthorized.some((method) => method !== 'GET'));
    return api.writes.splice(0);
  }
  return { p, api, writesOf };
}

async function nothingIsLeft(t: ExecutionContext, p: Project) {
  const { exitCode, all } = await p.terraform('plan', '-detailed-exitcode', '-no-color');
  t.is(exitCode, 0, all);
}

test('a cluster and its objects are deployed in one run, and destroyed in one', async (t) => {
  const { p, api, writesOf } = await cluster(t);
  const plain = await p.terraform(...APPLY);
  t.is(plain.exitCode, 1);
  t.regex(unwrapped(plain.stderr), /provide credentials with data\.kubernetes_server_version\.this/);

  api.notReadyFor = 1;
  t.deepEqual(await writesOf(...APPLY), FIRST_DEPLOY.toSpliced(1, 0, 'POST namespaces'));
  t.deepEqual(api.objects.get(SETTINGS)?.data, { release: '1', server: '1.33.0' });
  await nothingIsLeft(t, p);

  const deletes = await writesOf('destroy', '-auto-approve', '-no-color');
  t.deepEqual(deletes, [`DELETE ${SETTINGS}`, 'DELETE namespaces/shop', 'delete cluster']);
  t.deepEqual(p.azure.states(), {});
});

test('an updated cluster keeps its objects, and a replaced one gets them again [extra]', async (t) => {
  const { p, api, writesOf } = await cluster(t);
  t.deepEqual(await writesOf(...APPLY), FIRST_DEPLOY);

  t.deepEqual(await writesOf(...APPLY, '-var=release=2'), ['update cluster', `PATCH ${SETTINGS}`]);
  t.is(api.objects.get(SETTINGS)?.data.release, '2');

  const replacing = await writesOf(...APPLY, '-replace=azurerm_kubernetes_cluster.this');
  t.deepEqual(replacing, ['delete cluster', ...FIRST_DEPLOY]);
  await nothingIsLeft(t, p);
});
