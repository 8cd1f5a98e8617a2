// Azure refuses to delete an object for as long as another one refers to it.
import { refusal, type AzureError } from './call.js';
import type { Fault } from './simulator.js';

/** `error` gets the id of the object that was to be deleted, and that of its user. */
export const refusedWhileUsed = (error: (id: string, user: string) => AzureError): Fault => ({
  intercept({ method, id }, arm) {
    if (method !== 'DELETE') return undefined;
    const refers = ({ properties }: { properties?: object }) =>
      JSON.stringify(properties).toLowerCase().includes(`"${id.toLowerCase()}"`);
    const user = [...arm.objects.values()].find(refers);
    return user && refusal(400, error(id, String(user.id)));
  },
});

export const publicIpInUse = () =>
  refusedWhileUsed((id, user) => ({
    code: 'PublicIPAddressCannotBeDeleted',
    message:
      `Public IP address ${id} can not be deleted since it is still allocated to resource ` +
      `${user}/ipConfigurations/main. In order to delete the public IP, disassociate/detach the Public IP address from the resource.`,
  }));
