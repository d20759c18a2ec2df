import { unzipSync, zipSync } from 'fflate';

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

export const zipFiles = (files) => Buffer.from(zipSync(mapValues(files, (content) => Buffer.from(content))));

export const unzipFiles = (zip) => mapValues(unzipSync(zip), (bytes) => Buffer.from(bytes).toString());

export const alterZip = (zip) => zipFiles(mapValues(unzipFiles(zip), (text) => `${text}\n`));
