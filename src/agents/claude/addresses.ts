/** Where Claude calls its model, which a closed network must let it reach. */
import { firstSet, isSwitchedOn } from '../../process/environment.js';
import type { HostEnvironment } from '../../process/launcher.js';
import { ANTHROPIC } from '../proxy/model-api.js';
import { baseUrlOf } from '../proxy/route.js';
import type { Access } from '../vendor/cli.js';

const LOGIN_RENEWAL_URL = 'https://platform.claude.com';

export function claudeAddresses(access: Access, env: HostEnvironment): URL[] {
  switch (access.kind) {
    case 'proxy':
      return [new URL(access.url)];
    case 'login':
      return [baseUrlOf(ANTHROPIC, env), new URL(LOGIN_RENEWAL_URL)];
    case 'cloud':
      return cloudAddresses(env).flatMap((address) => (address && URL.canParse(address) ? new URL(address) : []));
  }
}

/** Only the model's address. The hosts that issue tokens depend on the kind of credential, so the user lists them. */
function cloudAddresses(env: HostEnvironment): (string | undefined)[] {
  const awsRegion = firstSet(env, 'AWS_REGION', 'AWS_DEFAULT_REGION') ?? 'us-east-1';
  const googleRegion = firstSet(env, 'CLOUD_ML_REGION') ?? 'us-east5';
  const azureResource = firstSet(env, 'ANTHROPIC_FOUNDRY_RESOURCE');
  const usual = {
    BEDROCK: `https://bedrock-runtime.${awsRegion}.amazonaws.com`,
    VERTEX: `https://${googleRegion === 'global' ? '' : `${googleRegion}-`}aiplatform.googleapis.com`,
    FOUNDRY: azureResource && `https://${azureResource}.services.ai.azure.com`,
  };
  return Object.entries(usual)
    .filter(([provider]) => isSwitchedOn(env, `CLAUDE_CODE_USE_${provider}`))
    .map(([provider, address]) => firstSet(env, `ANTHROPIC_${provider}_BASE_URL`) ?? address);
}
