import test from 'ava';
import { credentialsIn } from '../../src/secrets/environment.js';

const names = (text: string) => text.split(/\s+/);

test('the credentials of providers, backends and CI systems are known by their names', (t) => {
  for (const name of names(`ARM_CLIENT_SECRET ARM_CLIENT_CERTIFICATE ARM_CLIENT_CERTIFICATE_PASSWORD ARM_OIDC_TOKEN
    ARM_OIDC_REQUEST_TOKEN ARM_ACCESS_KEY ARM_SAS_TOKEN AZURE_STORAGE_CONNECTION_STRING DATABRICKS_TOKEN VAULT_TOKEN
    AWS_SECRET_ACCESS_KEY GOOGLE_CREDENTIALS KUBE_CLIENT_KEY_DATA TF_HTTP_PASSWORD PG_CONN_STR PGPASSWORD TF_ENCRYPTION
    TF_TOKEN_app_terraform_io SYSTEM_ACCESSTOKEN servicePrincipalKey idToken AZURE_DEVOPS_EXT_PAT GITHUB_TOKEN
    ACTIONS_ID_TOKEN_REQUEST_TOKEN CI_JOB_TOKEN`))
    t.deepEqual(credentialsIn({ [name]: 'made-up' }), ['made-up'], name);
});

test('ids, places and settings are not credentials, and a variable is one only if it is declared so', (t) => {
  for (const name of names(`ARM_CLIENT_ID ARM_SUBSCRIPTION_ID ARM_CLIENT_CERTIFICATE_PATH ARM_OIDC_TOKEN_FILE_PATH
    ACTIONS_ID_TOKEN_REQUEST_URL AWS_ACCESS_KEY_ID KEY_VAULT_NAME TF_STATE_KEY PWD OLDPWD PATH TF_VAR_token_name
    TF_VAR_password`))
    t.deepEqual(credentialsIn({ [name]: 'made-up' }), [], name);
  t.deepEqual(credentialsIn({ GOOGLE_APPLICATION_CREDENTIALS: '/keys/ci.json', ROTATE_SECRET: 'none' }), []);
});

test('the secret part of a URL or a connection string is one by itself', (t) => {
  t.deepEqual(credentialsIn({ HTTPS_PROXY: 'http://ci:p%40ss@proxy.invalid' }), ['p%40ss', 'p@ss']);
  t.true(credentialsIn({ PACKAGE_URL: 'https://a.invalid/b?sv=1&sig=c2ln%3D' }).includes('c2ln='));
  t.true(credentialsIn({ DB_CONNECTION_STRING: 'AccountName=a;AccountKey=a2V5==;B=c' }).includes('a2V5=='));
});
