<Context/>
