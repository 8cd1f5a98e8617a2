// Enough of Microsoft Graph for the real azuread provider: applications, their passwords, and invited users.
import { randomUUID } from 'node:crypto';
import { refusal, type Body, type Call, type Reply } from './call.js';

export const isGraph = (path: string) => /^\/(?:v1\.0|beta)\//.test(path);

export class Graph {
  /** By object id. */
  readonly applications = new Map<string, Body>();
  readonly users = new Map<string, Body>();

  /** The passwords of all applications. */
  passwords = () => [...this.applications.values()].flatMap(passwordsOf);

  /** Makes an application, and gives its object id. */
  addApplication(values: Body = {}) {
    const id = randomUUID();
    this.applications.set(id, { passwordCredentials: [], ...values, id, appId: randomUUID() });
    return id;
  }

  /** As in Entra ID, a person who is invited again stays the same user. */
  invite(mail: string) {
    const user = [...this.users.values()].find((it) => it.mail === mail) ?? { id: randomUUID(), mail };
    this.users.set(String(user.id), user);
    return user;
  }

  answer({ method, id: path, body }: Call): Reply {
    const [, , collection, id, part] = path.split('/');
    if (method === 'POST' && collection === 'invitations') {
      const invitedUser = this.invite(String(body.invitedUserEmailAddress));
      const inviteRedeemUrl = 'https://invitations.invalid/redeem';
      return { status: 201, body: { ...body, id: randomUUID(), invitedUser, inviteRedeemUrl } };
    }
    if (method === 'POST' && collection === 'applications' && !id)
      return { status: 201, body: this.applications.get(this.addApplication(body)) };

    const objects = { applications: this.applications, users: this.users }[collection];
    const object = objects?.get(id);
    if (!objects || !object) {
      return refusal(404, { code: 'Request_ResourceNotFound', message: `Resource '${id}' does not exist.` });
    }
    if (part === 'owners') return method === 'GET' ? { status: 200, body: { value: [] } } : { status: 204 };
    if (part === 'addPassword') {
      const password = { ...(body.passwordCredential as Body), keyId: randomUUID() };
      object.passwordCredentials = [...passwordsOf(object), password];
      return { status: 200, body: { ...password, secretText: randomUUID() } };
    }
    if (method === 'GET') return { status: 200, body: object };
    if (method === 'DELETE') objects.delete(id);
    else Object.assign(object, body);
    return { status: 204 };
  }
}

const passwordsOf = (application: Body) => application.passwordCredentials as Body[];
