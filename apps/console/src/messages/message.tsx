import './message.css';
import { type ReactNode, useMemo } from 'react';
import type { JsonObject } from '#client';
import { ShowMore } from '../ui/show-more.js';
import { Text } from '../ui/text.js';
import { readMessage } from './read-message.js';

interface MessageProps {
  readonly message: JsonObject;
  readonly mark?: string;
  /** Remarks under the text. */
  readonly children?: ReactNode;
}

export function Message({ message, mark, children }: MessageProps): ReactNode {
  const { role, parts } = useMemo(() => readMessage(message), [message]);
  return (
    <div className="message" data-role={role}>
      <span className="role">{role}</span>
      <div className="parts">
        <ShowMore items={parts} first={20}>
          {(part, index) =>
            part.kind === 'text' ? (
              <Text key={index} text={part.text} mark={mark} isCode={role === 'tool'} />
            ) : (
              <div key={index}>
                <bdi className="part-label">{part.label}</bdi>
                <Text text={part.text} mark={mark} isCode />
              </div>
            )
          }
        </ShowMore>
        {children}
      </div>
    </div>
  );
}
