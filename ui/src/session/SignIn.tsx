import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Link, useLocation, useNavigate } from "react-router";

import { http, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { describe } from "@/kit/errors";
import { sentence } from "@/kit/format";
import { Input, Values } from "@/kit/forms";
import { Title } from "@/kit/Page";
import { Loaded } from "@/kit/states";

import { credentialsIn, localPath } from "./arrival";
import { readSession, useSession } from "./session";
import styles from "./SignIn.module.css";

function useSignIn(next: string) {
  return useMutation({
    meta: { inline: true, readOnly: true },
    async mutationFn(body: Schema<"Credentials">) {
      await http.POST("/api/v1/session", { body });
      if (!(await readSession()).viewer) {
        throw new Error(
          "the browser did not keep the cookie. Allow cookies, and use HTTPS if Dyeline is set up for it",
        );
      }
      // Loading afresh leaves nothing behind of what the last person saw.
      location.replace(next);
    },
  });
}

/** Hands over the credentials in the address once, and takes them out of the history. */
function useCredentialsInAddress(take: (credentials: Schema<"Credentials">) => void) {
  const { hash, search } = useLocation();
  const navigate = useNavigate();
  const taken = useRef("");
  useEffect(() => {
    const credentials = hash === taken.current ? undefined : credentialsIn(hash);
    taken.current = hash;
    if (!credentials) return;
    void navigate({ search }, { replace: true });
    take(credentials);
  }, [hash, search, navigate, take]);
}

export default function SignIn() {
  const asked = new URLSearchParams(useLocation().search);
  const next = localPath(asked.get("next"));
  const signIn = useSignIn(next);
  useCredentialsInAddress(signIn.mutate);
  const problem = signIn.error ? describe(signIn.error) : signIn.isIdle && asked.get("error");

  return (
    <main className={styles.page}>
      <Title>Sign in</Title>
      <div className={styles.panel}>
        <header>
          <img src={`${import.meta.env.BASE_URL}favicon.svg`} alt="" width={36} height={36} />
          <h1>Sign in to Dyeline</h1>
        </header>
        {problem && <Banner tone="bad">{sentence(problem)}</Banner>}
        <Loaded query={useSession()}>
          {({ viewer, oidc }) => (
            <>
              {viewer && signIn.status !== "pending" && (
                <Banner tone="neutral">
                  You are signed in. <Link to={next}>Continue as {viewer.name}</Link>
                </Banner>
              )}
              {oidc && <SingleSignOn provider={oidc} next={next} />}
              <TokenForm
                isFirstChoice={!oidc}
                isBusy={signIn.isPending || signIn.isSuccess}
                onSubmit={(token) => signIn.mutate({ token })}
              />
            </>
          )}
        </Loaded>
      </div>
      <p className="muted small">
        No token? Ask an administrator for a link, or run <code>dyeline sign-in</code> on the server.
      </p>
    </main>
  );
}

function SingleSignOn({ provider, next }: { provider: string; next: string }) {
  return (
    <>
      <a className="button" data-variant="primary" href={`/api/v1/session/oidc?${new URLSearchParams({ next })}`}>
        <span className="clipped">Continue with {provider}</span>
      </a>
      <div className={styles.or}>or</div>
    </>
  );
}

function TokenForm(props: { isFirstChoice: boolean; isBusy: boolean; onSubmit: (token: string) => void }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit(new Values(event.currentTarget).text("token"));
      }}
    >
      <Input label="Token" name="token" type="password" autoComplete="current-password" required />
      <Button type="submit" variant={props.isFirstChoice ? "primary" : undefined} busy={props.isBusy}>
        Sign in
      </Button>
    </form>
  );
}
