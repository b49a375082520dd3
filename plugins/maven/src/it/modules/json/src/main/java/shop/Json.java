package shop;

import com.fasterxml.jackson.databind.ObjectMapper;

public class Json {
    public final ObjectMapper mapper = new ObjectMapper();
}
