package shop;

import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestTemplate;

/** A provider and a caller in one, with Spring Cloud Consul's defaults. */
@SpringBootApplication
public class Shop {
  public static void main(String[] args) {
    SpringApplication.run(Shop.class, args);
  }

  /** Takes a URL's host for the name of a service in Consul. */
  @Bean
  @LoadBalanced
  RestTemplate balanced() {
    return new RestTemplate();
  }

  @RestController
  static class Routes {
    private final RestTemplate balanced;
    private final RestTemplate plain = new RestTemplate();

    Routes(RestTemplate balanced) {
      this.balanced = balanced;
    }

    @GetMapping("/")
    String who() throws UnknownHostException {
      return InetAddress.getLocalHost().getHostName();
    }

    @GetMapping("/balanced")
    String balanced(@RequestParam URI url) {
      return balanced.getForObject(url, String.class);
    }

    @GetMapping("/plain")
    String plain(@RequestParam URI url) {
      return plain.getForObject(url, String.class);
    }
  }
}
