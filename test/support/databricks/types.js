// What the stand-in serves: a few of the real provider's types, with a few of their real attributes.

const required = (type) => ({ type, required: true });
const optional = (type) => ({ type, optional: true });
const id = { type: 'string', computed: true };

export const provider = {
  attributes: { host: optional('string'), azure_workspace_resource_id: optional('string') },
};

export const resources = {
  databricks_group: {
    api: '2.0/groups',
    idField: 'display_name',
    replacedBy: ['display_name'],
    attributes: { id, display_name: required('string'), force: optional('bool') },
  },
  databricks_instance_pool: {
    api: '2.0/instance-pools',
    idField: 'instance_pool_id',
    replacedBy: ['node_type_id'],
    attributes: {
      id,
      instance_pool_name: required('string'),
      node_type_id: required('string'),
      idle_instance_autotermination_minutes: required('number'),
      min_idle_instances: optional('number'),
      max_capacity: optional('number'),
    },
  },
  databricks_cluster: {
    api: '2.1/clusters',
    idField: 'cluster_id',
    replacedBy: [],
    attributes: {
      id,
      cluster_name: optional('string'),
      spark_version: required('string'),
      instance_pool_id: optional('string'),
      num_workers: optional('number'),
      autotermination_minutes: optional('number'),
    },
  },
};

export const dataSources = {
  databricks_node_type: {
    attributes: { id, min_cores: optional('number') },
    // Like the real one, this hides every error behind a default, which without a host is AWS's.
    async findId({ min_cores }, workspace) {
      const listed = await workspace.get('2.1/clusters/list-node-types').catch(() => undefined);
      const smallest = listed?.node_types.find(({ num_cores }) => num_cores >= min_cores);
      return smallest?.node_type_id ?? (workspace.host ? 'Standard_D3_v2' : 'i3.xlarge');
    },
  },
  databricks_spark_version: {
    attributes: { id, long_term_support: optional('bool') },
    async findId({ long_term_support }, workspace) {
      const { versions } = await workspace.get('2.1/clusters/spark-versions');
      return versions.find(({ name }) => !long_term_support || name.includes('LTS')).key;
    },
  },
};
