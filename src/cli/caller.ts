/** Where azstage was started, before any `-chdir`, and with which environment. */
export interface Caller {
  cwd: string;
  env: NodeJS.ProcessEnv;
}
